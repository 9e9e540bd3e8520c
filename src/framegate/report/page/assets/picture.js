// A decoded picture, and the difference between two.
import { el, unpacked } from "./dom.js";
import { decodePng } from "./png.js";

function canvasOf(image) {
  const canvas = el("canvas", { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export async function loadPicture(number) {
  if (number === null) return null;
  const picture = await decodePng(unpacked(document.getElementById(`png-${number}`).textContent));
  const { width, height, channels, peak, samples } = picture;
  const image = new ImageData(width, height);
  const [shown, shift] = [image.data, peak > 255 ? 8 : 0];
  for (let from = 0, to = 0; to < shown.length; from += channels, to += 4) {
    shown[to] = samples[from] >> shift;
    shown[to + 1] = samples[from + 1] >> shift;
    shown[to + 2] = samples[from + 2] >> shift;
    shown[to + 3] = channels === 4 ? samples[from + 3] >> shift : 255;
  }
  return { ...picture, canvas: canvasOf(image) };
}

export function pixelAt({ width, height, channels, samples }, x, y) {
  const at = (y * width + x) * channels;
  return x < width && y < height ? [...samples.subarray(at, at + channels)] : null;
}

/** From the least difference to the greatest. Even the first stands out on a dimmed picture. */
export const HEAT_COLOURS = [
  [56, 160, 255],
  [190, 110, 255],
  [255, 90, 110],
  [255, 235, 90],
];

function heatColour(delta, peak) {
  const place = (Math.log(delta) / Math.log(peak)) * (HEAT_COLOURS.length - 1);
  const lower = Math.min(Math.floor(place), HEAT_COLOURS.length - 2);
  const [from, to] = HEAT_COLOURS.slice(lower);
  return [...from.map((value, channel) => value + (to[channel] - value) * (place - lower)), 255];
}

/** The largest difference over each pixel's channels. What only one picture covers differs fully. */
export class Difference {
  #layers = new Map();

  constructor(a, b) {
    this.width = Math.max(a.width, b.width);
    this.height = Math.max(a.height, b.height);
    this.peak = Math.max(a.peak, b.peak);
    this.deltas = new Uint16Array(this.width * this.height);
    for (const { width, height } of [a, b]) {
      for (let y = 0; y < height; y++) {
        this.deltas.fill(this.peak, y * this.width, y * this.width + width);
      }
    }
    for (let y = 0; y < Math.min(a.height, b.height); y++) this.#compareRow(a, b, y);
  }

  #compareRow(a, b, y) {
    const { deltas, peak, width } = this;
    const [first, second, gainA, gainB] = [a.samples, b.samples, peak / a.peak, peak / b.peak];
    for (let x = 0, shared = Math.min(a.width, b.width); x < shared; x++) {
      const i = (y * a.width + x) * a.channels;
      const j = (y * b.width + x) * b.channels;
      const alphaA = a.channels === 4 ? first[i + 3] * gainA : peak;
      const alphaB = b.channels === 4 ? second[j + 3] * gainB : peak;
      let delta = Math.abs(alphaA - alphaB);
      for (let c = 0; c < 3 && alphaA + alphaB > 0; c++) {
        delta = Math.max(delta, Math.abs(first[i + c] * gainA - second[j + c] * gainB));
      }
      deltas[y * width + x] = delta;
    }
  }

  /** One coloured dot for each `block`×`block` pixels, from their maximum: shrinking loses none. */
  layer(block) {
    if (!this.#layers.has(block)) this.#layers.set(block, this.#coloured(block));
    return this.#layers.get(block);
  }

  #coloured(block) {
    const { deltas, width, height, peak } = this;
    const image = new ImageData(Math.ceil(width / block), Math.ceil(height / block));
    const pooled = new Uint16Array(image.width * image.height);
    for (let y = 0; y < height; y++) {
      const row = Math.floor(y / block) * image.width;
      for (let x = 0; x < width; x++) {
        const at = row + Math.floor(x / block);
        if (deltas[y * width + x] > pooled[at]) pooled[at] = deltas[y * width + x];
      }
    }
    const [dots, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(peak + 1)];
    const packed = (delta) =>
      new Uint32Array(Uint8ClampedArray.from(heatColour(delta, peak)).buffer)[0];
    for (let at = 0; at < dots.length; at++) {
      if (pooled[at]) dots[at] = colours[pooled[at]] ||= packed(pooled[at]);
    }
    return canvasOf(image);
  }
}

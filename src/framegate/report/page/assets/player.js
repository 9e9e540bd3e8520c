// The video whose frames hold before, after and their difference, one above the other.
import { el, unpacked } from "./dom.js";
import { HeatMap } from "./heat.js";

const SQUARE = 16; // the side of each bit of the frame's number
const NUMBER_BITS = 8;
const [RETRY_MS, MOST_RETRIES] = [5, 1000];

/** Copy part of `source` to a canvas of its own, made smaller by `shrinkage`. */
function cut(source, top, [width, height], shrinkage) {
  const canvas = el("canvas", { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(source, 0, top, width * shrinkage, height * shrinkage, 0, 0, width, height);
  return canvas;
}

export class Player {
  #video = null;
  #stack = el("canvas").getContext("2d", { willReadFrequently: true });
  #deltas; // for each grey of the third panel
  #panelHeight;
  #watch;

  /** `playback` is as in model/playback.py, and `id` names the block that holds its video. */
  constructor(playback, id, samePicture) {
    Object.assign(this, playback, { id, samePicture, length: Math.max(...playback.n_frames) });
    const faintest = this.faintest_grey;
    this.#deltas = Uint16Array.from({ length: 256 }, (_, grey) => {
      const delta = Math.round(255 ** ((grey - faintest) / (255 - faintest)));
      return grey < faintest / 2 ? 0 : Math.max(this.least_delta, delta);
    });
  }

  get time() {
    return this.#video.currentTime;
  }

  /** Return what the viewport shows of `frame`. It rejects if the browser cannot decode it. */
  async seek(frame) {
    if (!this.#video) await this.#open();
    this.#video.currentTime = (frame + 0.5) / this.fps; // the middle is safe from rounding
    await this.#until("seeked");
    // On a busy machine, the seek is reported before its frame can be drawn.
    for (let retries = 0; this.#grab() !== frame; retries++) {
      if (retries === MOST_RETRIES) throw new Error(`frame ${frame} never came`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    return this.#panels(frame);
  }

  /** Play on from where `seek` went. `shown(frame, panels)` hears of each frame. */
  play({ shown, ended, refused }) {
    const video = this.#video;
    const watch = () => {
      this.#watch = video.requestVideoFrameCallback(() => {
        const frame = this.#grab();
        watch();
        if (frame !== null) shown(frame, this.#panels(frame));
      });
    };
    watch();
    video.onended = ended;
    video.play().catch((error) => error.name === "AbortError" || refused());
  }

  pace(speed) {
    if (this.#video) this.#video.playbackRate = speed;
  }

  pause() {
    if (!this.#video) return;
    this.#video.onended = null;
    this.#video.pause();
    this.#video.cancelVideoFrameCallback(this.#watch);
  }

  /** Browsers have few decoders, so a scene that is far from the screen gives its own back. */
  close() {
    if (!this.#video) return;
    URL.revokeObjectURL(this.#video.src);
    this.#video.removeAttribute("src");
    this.#video.load();
    this.#video = null;
    this.#stack.canvas.width = 0;
  }

  async #open() {
    const bytes = unpacked(document.getElementById(this.id).textContent);
    const src = URL.createObjectURL(new Blob([bytes], { type: "video/webm" }));
    this.#video = el("video", { src, preload: "auto", playsinline: "" });
    this.#video.muted = true;
    await this.#until("loadedmetadata");
    const { videoWidth: width, videoHeight: height } = this.#video;
    Object.assign(this.#stack.canvas, { width, height });
    this.#panelHeight = (height - SQUARE) / 3;
  }

  #until(event) {
    return new Promise((resolve, reject) => {
      if (this.#video.error) reject(this.#video.error);
      this.#video.addEventListener(event, resolve, { once: true });
      this.#video.onerror = () => reject(this.#video.error);
    });
  }

  /** Copy the video's picture, once for all panels, and return the number that it carries. */
  #grab() {
    this.#stack.drawImage(this.#video, 0, 0);
    const middle = 3 * this.#panelHeight + SQUARE / 2;
    const { data } = this.#stack.getImageData(SQUARE / 2, middle, NUMBER_BITS * SQUARE, 1);
    if (!data[3]) return null; // nothing was drawn yet, which would otherwise read as frame 0
    let low = 0;
    for (let bit = 0; bit < NUMBER_BITS; bit++) low |= (data[4 * SQUARE * bit] > 127) << bit;
    const period = 2 ** NUMBER_BITS;
    return low + period * Math.round((this.#video.currentTime * this.fps - low) / period);
  }

  #panels(frame) {
    const [stack, cell] = [this.#stack.canvas, Math.max(this.dot / 2, 1)];
    const pictures = this.sizes.map(([width, height], side) => {
      if (frame >= this.n_frames[side] || (this.samePicture && side === 0)) return null;
      const extent = [width, height].map((length) => Math.ceil(length / cell));
      const canvas = cut(stack, side * this.#panelHeight, extent, (2 * cell) / this.dot);
      return { width, height, channels: 3, peak: 255, canvas, cell };
    });
    const [width, height] = this.sizes[0].map((length, axis) =>
      Math.max(length, this.sizes[1][axis]),
    );
    const heat = this.samePicture ? null : this.#heat(width, height);
    return { pictures, size: { width, height }, heat };
  }

  #heat(...size) {
    const stack = this.#stack.canvas;
    const dots = size.map((length) => Math.ceil(length / this.dot));
    const greys = cut(stack, 2 * this.#panelHeight, dots, 2).getContext("2d");
    const { data } = greys.getImageData(0, 0, ...dots);
    const heat = new HeatMap(...dots, 255, this.dot, this.least_delta);
    for (let at = 0; at < heat.deltas.length; at++)
      heat.deltas[at] = this.#deltas[data[4 * at + 1]];
    return heat;
  }
}

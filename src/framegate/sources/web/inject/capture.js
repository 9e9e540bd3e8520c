// The fast capture: a canvas's own pixels, where they are all that a screenshot would show.

// With any other value, these change how an element's content looks or paint over it.
const NEUTRAL_STYLE = {
  "backdrop-filter": "none",
  "border-image-source": "none",
  "border-radius": "0px",
  "border-width": "0px",
  clip: "auto",
  "clip-path": "none",
  "content-visibility": "visible",
  filter: "none",
  "mask-image": "none",
  "-webkit-mask-box-image-source": "none",
  "mix-blend-mode": "normal",
  "object-position": "50% 50%",
  "object-view-box": "none",
  "offset-path": "none",
  opacity: "1",
  "outline-style": "none",
  padding: "0px",
  rotate: "none",
  scale: "none",
  transform: "none",
  visibility: "visible",
};

// Beyond this share of its pixels, sending a frame's runs takes longer than a screenshot.
const MOST_RUNS_PER_PIXEL = 0.2;
const RUNS_THAT_ARE_ALWAYS_CHEAP = 100_000;
const CALM_FRAMES_BEFORE_RESENDING = 4;

const RealVideoFrame = window.VideoFrame;

/**
 * Return a function that gives what changed in the canvas since its last answer, in base64,
 * or null if the frame takes a screenshot. Every pixel is compared.
 */
function canvasReader(content, canvases) {
  const canRead = RealVideoFrame && Uint8Array.prototype.toBase64; // the latter came in Chromium 140
  let now, before, formatBefore, runs;
  let calmNeeded = 0; // while above 0, `before` holds pixels that were not sent

  return async () => {
    const canvas = canRead && content.roots.size === 1 && soleCanvas();
    const context = canvas && canvases.contextOf(canvas);
    if (!context || !isPlainColour(context)) return null;
    const [size, isFirst] = [canvas.width * canvas.height, !now];
    if (isFirst) [now, before, runs] = [size, size, size].map((length) => new Int32Array(length));
    const format = readDrawingBuffer(context, now, runs) ?? (await readFrame(canvas, now));
    if (!format) return null;
    const comparable = format === formatBefore && before;
    const most = Math.max(size * MOST_RUNS_PER_PIXEL, RUNS_THAT_ARE_ALWAYS_CHEAP);
    let count = findRuns(now, comparable, format, runs, isFirst ? size : most);
    if (count && calmNeeded && !--calmNeeded) count = findRuns(now, null, format, runs, size);
    if (!count) calmNeeded = CALM_FRAMES_BEFORE_RESENDING;
    [now, before, formatBefore] = [before, now, format];
    return calmNeeded ? null : new Uint8Array(runs.buffer, 0, count * 4).toBase64();
  };
}

/** Fill `pixels`, and return the order of their channels, or null if that cannot be done. */
async function readFrame(canvas, pixels) {
  let frame;
  try {
    frame = new RealVideoFrame(canvas, { timestamp: 0 });
    if (!/^(RGB|BGR)[AX]$/.test(frame.format)) return null;
    await frame.copyTo(pixels);
    return frame.format;
  } catch {
    return null; // it holds a picture from another host
  } finally {
    frame?.close();
  }
}

/** The same for WebGL, in a third of the time, unless the page has redirected reading. */
function readDrawingBuffer(gl, pixels, spare) {
  if (!gl.readPixels) return null;
  const bindings = [
    gl.FRAMEBUFFER_BINDING,
    gl.READ_FRAMEBUFFER_BINDING,
    gl.PIXEL_PACK_BUFFER_BINDING,
  ];
  if (bindings.some((name) => name && gl.getParameter(name))) return null;
  const { width, height } = gl.canvas;
  spare.fill(0); // so that what a failed read leaves out is transparent, and takes a screenshot
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(spare.buffer));
  for (let row = 0; row < height; row++) {
    pixels.set(spare.subarray(row * width, (row + 1) * width), (height - 1 - row) * width);
  }
  return "RGBA";
}

/**
 * Fill `runs` as canvas.py reads them, and return their number.
 * Return 0 if there are more than `most`, or if a changed pixel is not opaque.
 */
function findRuns(now, before, format, runs, most) {
  const [isBgr, hasAlpha] = [format[0] === "B", format[3] === "A"];
  let count = 0;
  for (let at = 0; at < now.length; count++) {
    if (count >= most) return 0;
    const [start, pixel] = [at, now[at]];
    if (before && pixel === before[at]) {
      const end = Math.min(now.length, start + 0xffffff);
      while (at < end && now[at] === before[at]) at++;
      runs[count] = at - start;
    } else {
      if (hasAlpha && pixel >>> 24 !== 255) return 0;
      const end = Math.min(now.length, start + 0xff);
      while (at < end && now[at] === pixel) at++;
      const rgb = isBgr
        ? ((pixel >> 16) & 0xff) | (pixel & 0xff00) | ((pixel & 0xff) << 16)
        : pixel;
      runs[count] = (rgb & 0xffffff) | ((at - start) << 24);
    }
  }
  return count;
}

function isPlainColour(context) {
  const { colorSpace, colorType = "unorm8" } = context.getContextAttributes?.() ?? {};
  return (context.drawingBufferColorSpace ?? colorSpace) === "srgb" && colorType === "unorm8";
}

/** Return the canvas that fills the viewport pixel for pixel, if nothing else is displayed. */
function soleCanvas() {
  const canvas = [...document.querySelectorAll("canvas")].find((each) => each.checkVisibility());
  if (!canvas || !fillsViewport(canvas) || document.activeViewTransition) return null;
  if (canvas.width !== innerWidth * devicePixelRatio) return null;
  if (canvas.height !== innerHeight * devicePixelRatio) return null;
  for (let element = canvas; element; element = element.parentElement) {
    const siblings = [...element.parentNode.childNodes].filter((node) => node !== element);
    if (!isNeutral(element) || siblings.some(isDisplayed)) return null;
  }
  return canvas;
}

function fillsViewport(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return x === 0 && y === 0 && width === innerWidth && height === innerHeight;
}

function isDisplayed(node) {
  if (node instanceof Text) return node.data.trim() !== "";
  return node instanceof Element && getComputedStyle(node).display !== "none";
}

function isNeutral(element) {
  const style = getComputedStyle(element);
  const clips = style.overflow !== "visible" || style.contain !== "none";
  const isViewport = element === document.documentElement;
  return (
    Object.entries(NEUTRAL_STYLE).every(
      ([name, value]) => style.getPropertyValue(name) === value,
    ) &&
    ["::before", "::after"].every((part) => getComputedStyle(element, part).content === "none") &&
    !(style.zIndex < 0) &&
    (!clips || isViewport || fillsViewport(element))
  );
}

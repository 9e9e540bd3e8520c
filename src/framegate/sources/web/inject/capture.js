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

function canvasReader(content, canvases) {
  const copy = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
  const pen = copy.getContext("2d", { willReadFrequently: true });

  /** Return the frame as a PNG in base64, or null if it takes a screenshot. */
  return () => {
    const canvas = content.roots.size === 1 && soleCanvas();
    const context = canvas && canvases.contextOf(canvas);
    if (!context || !isPlainColour(context)) return null;
    Object.assign(copy, { width: canvas.width, height: canvas.height }); // which also clears it
    pen.drawImage(canvas, 0, 0);
    try {
      const { data } = pen.getImageData(0, 0, copy.width, copy.height);
      for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha] !== 255) return null;
    } catch (error) {
      if (error.name === "SecurityError") return null; // it holds a picture from another host
      throw error;
    }
    return copy.toDataURL().split(",")[1];
  };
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

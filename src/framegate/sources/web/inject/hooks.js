// What the other scripts share. All of them run in one closure, before any script of the page.

const realTimeout = setTimeout.bind(window);
const realAnimationFrame = requestAnimationFrame.bind(window);

/** Where framegate paces the browser (screen.py), it paints only on request. */
const requestPaint = (what = "draw") => window.framegateRequestPaint?.(what);

/** Wait a moment for something that may need a paint to go on. */
const realDelay = (ms) => new Promise((resolve) => realTimeout(resolve, ms)).then(requestPaint);

function realFrame(what) {
  const done = new Promise((resolve) => realAnimationFrame(() => realTimeout(resolve)));
  requestPaint(what);
  return done;
}

/** Let the browser lay out, and so send observers and animations their events. */
const realLayout = () => realFrame("lay out");

/** Let it draw as well, which decoders and canvases in workers wait for. */
const realPaint = () => realFrame("draw");

/** Report a problem as an uncaught error, which ends the render. */
const fail = (message) => reportError(Object.assign(new Error(message), { name: "framegate" }));

/** Replace a method by `hook(original, ...arguments)`, where `original` is bound already. */
function hookMethod(owner, name, hook) {
  const original = owner[name];
  owner[name] = function (...args) {
    return hook.call(this, original.bind(this), ...args);
  };
}

/** Replace a property's `get` or `set`; return the original accessors. */
function hookProperty(owner, name, accessors) {
  const original = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, { ...original, ...accessors });
  return original;
}

/** Replace a global class's constructor by `hook(construct, ...arguments)`. */
function hookConstructor(name, hook) {
  window[name] &&= new Proxy(window[name], {
    construct: (Real, given, subclass) =>
      hook((...args) => Reflect.construct(Real, args, subclass), ...given),
  });
}

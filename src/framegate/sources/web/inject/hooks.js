// What the other scripts share. All of them run in one closure, before any script of the page.

const realTimeout = setTimeout.bind(window);
const realAnimationFrame = requestAnimationFrame.bind(window);

/** Where framegate paces the browser (screen.py), it paints only on request. */
const requestPaint = () => window.framegateRequestPaint?.("");

/** Wait a moment for something that may need a paint to go on. */
const realDelay = (ms) => new Promise((resolve) => realTimeout(resolve, ms)).then(requestPaint);

/** Let the browser lay out and paint, and so send observers and animations their events. */
function realPaint() {
  const painted = new Promise((resolve) => realAnimationFrame(() => realTimeout(resolve)));
  requestPaint();
  return painted;
}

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

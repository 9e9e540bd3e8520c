// WebGL: pictures that can be read at any moment, and failures that would only leave a blank.

const DRAWING_CALL =
  /^(draw(Range)?(Arrays|Elements)|multiDraw|clear$|clearBuffer|blitFramebuffer)/;

function watchCanvases() {
  const contexts = new WeakMap();
  const watched = new Set();
  const webGpuCanvases = [];
  const released = new WeakSet();
  const shown = new Set();
  let count = 0;

  /**
   * The browser wipes a drawing buffer once it has been shown, which is a matter of real time.
   * So every buffer is preserved, and wiped here before the first drawing of the next frame.
   */
  function wipeBeforeDrawing(gl, owner) {
    for (const name in owner) {
      if (!DRAWING_CALL.test(name)) continue;
      hookMethod(owner, name, (draw, ...args) => {
        if (shown.has(gl) && !gl.getParameter(gl.FRAMEBUFFER_BINDING)) {
          shown.delete(gl);
          wipe(gl, name === "clear" ? args[0] : 0);
        }
        return draw(...args);
      });
    }
  }

  function watch(gl, wiped) {
    watched.add({ gl, wiped });
    if (wiped) wipeBeforeDrawing(gl, gl);
    const extensions = new WeakSet();
    hookMethod(gl, "getExtension", (get, name) => {
      const extension = get(name);
      if (!extension || extensions.has(extension)) return extension;
      extensions.add(extension);
      if (wiped) wipeBeforeDrawing(gl, extension);
      if (extension.loseContext) {
        hookMethod(extension, "loseContext", (lose) => void (released.add(gl), lose()));
      }
      return extension;
    });
    hookMethod(gl, "useProgram", (use, program) => {
      use(program);
      if (!program || gl.isContextLost() || gl.getParameter(gl.CURRENT_PROGRAM) === program) return;
      const logs = (gl.getAttachedShaders(program) ?? []).map((each) => gl.getShaderInfoLog(each));
      fail(`a WebGL program did not link: ${gl.getProgramInfoLog(program)} ${logs.join(" ")}`);
    });
  }

  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    hookMethod(prototype, "getContext", function (getContext, kind, options) {
      const webgl = /webgl/.test(kind);
      const context = getContext(
        kind,
        webgl ? { ...options, preserveDrawingBuffer: true } : options,
      );
      if (context && !contexts.has(this)) {
        contexts.set(this, context);
        if (kind === "webgpu") webGpuCanvases.push(this);
        else count++;
        if (webgl) watch(context, !options?.preserveDrawingBuffer);
      }
      return context;
    });
  }

  // The picture of such a canvas reaches the page by way of paints of its own.
  let anyTransferred = false;
  hookMethod(HTMLCanvasElement.prototype, "transferControlToOffscreen", (transfer) => {
    anyTransferred = true;
    return transfer();
  });

  return {
    anyTransferred: () => anyTransferred,
    contextOf: (canvas) => contexts.get(canvas),
    count: () => count,
    usesWebGpu: () => webGpuCanvases.some((canvas) => canvas.isConnected),

    beginFrame() {
      for (const { gl, wiped } of watched) if (wiped) shown.add(gl);
    },

    check() {
      for (const { gl } of watched) {
        // Libraries test for WebGL on a canvas of their own, and then give its context up.
        const needed = gl.canvas.isConnected || !released.has(gl);
        if (needed && gl.isContextLost()) fail("the WebGL context was lost");
      }
    },
  };
}

/** `next` has the buffers that the page is about to clear. Clearing one twice takes long. */
function wipe(gl, next) {
  const settings = [
    ["clearColor", gl.COLOR_CLEAR_VALUE, [0, 0, 0, 0]],
    ["clearDepth", gl.DEPTH_CLEAR_VALUE, [1]],
    ["clearStencil", gl.STENCIL_CLEAR_VALUE, [0]],
    ["colorMask", gl.COLOR_WRITEMASK, [true, true, true, true]],
    ["depthMask", gl.DEPTH_WRITEMASK, [true]],
    ["stencilMask", gl.STENCIL_WRITEMASK, [0xff]],
  ].map(([setter, name, initial]) => ({ setter, initial, own: gl.getParameter(name) }));
  if (gl.isContextLost()) return;
  const scissored = gl.isEnabled(gl.SCISSOR_TEST);
  const masked = settings.some(({ setter, own }) => /Mask/.test(setter) && !writesAll(own));
  const all = gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT;
  const clearsWhole = !scissored && !masked && !(next & ~all);
  gl.disable(gl.SCISSOR_TEST);
  for (const { setter, initial } of settings) gl[setter](...initial);
  gl.clear(clearsWhole ? all & ~next : all);
  for (const { setter, own } of settings) gl[setter](...(own.length ? own : [own]));
  if (scissored) gl.enable(gl.SCISSOR_TEST);
}

const writesAll = (mask) => [mask].flat().every((part) => part === true || (part & 0xff) === 0xff);

// What framegate calls: the order in which the parts move from one frame to the next.

const CONTROL = Symbol.for("framegate");

function takeControl({ knobs, ready, seek }) {
  const clock = installClock();
  const work = trackPendingWork();
  const content = watchContent();
  const animations = controlAnimations(clock, content);
  const scrolling = controlScrolling(clock, animations.events);
  const media = controlMedia(clock, content);
  const canvases = watchCanvases();
  const refusals = watchForRefusals(clock, content, canvases);
  let animated = false;
  let start; // the clock's reading at frame 0

  function moveClock(to) {
    if (to <= clock.now) return;
    const from = clock.now;
    clock.now = to;
    animated = animations.move(from, to) || animated;
    animated = scrolling.move(to) || animated;
  }

  async function runTimers(limit) {
    await work.finish();
    for (let timer; (timer = clock.nextTimer(limit));) {
      moveClock(timer.due);
      timer.fire();
      await work.finish();
    }
  }

  /** Finish all that can be finished without moving the clock. */
  async function settle() {
    await runTimers(clock.now);
    await media.finish();
    const changed = content.load();
    if (animations.needPaint() || changed || animated) await realLayout();
    animated = false;
    content.load();
    await runTimers(clock.now);
    for (const child of childControls(content)) await child.settle();
    if (canvases.anyTransferred()) await realPaint().then(realPaint);
    canvases.check();
  }

  async function tick(to) {
    canvases.beginFrame();
    animations.events.close();
    await runTimers(to);
    moveClock(to);
    media.move(to);
    await media.finish();
    clock.runFrameCallbacks();
  }

  /** Frame callbacks run again afterwards, so that a page's own loop draws what was sought. */
  async function seekTo(t) {
    canvases.beginFrame();
    const result = evaluate(seek, t);
    animations.events.open();
    let waiting = isPromise(result);
    const sought = waiting && result.catch(reportError).then(() => (waiting = false));
    do {
      await runTimers(clock.now);
      await media.finish();
      clock.runFrameCallbacks();
      if (waiting) await Promise.race([sought, realDelay(4)]);
    } while (waiting);
  }

  const control = {
    settle,
    hasPosted: work.hasPosted,
    workerScripts: recordWorkerScripts(),
    readCanvas: canvasReader(content, canvases),
    pictureInView: (addresses, ignored) => pictureInView(content, addresses, ignored),
    whyNotReady: readiness(ready),

    /** Let time pass before frame 0, for a page that needs it to get ready. */
    async idle(ms) {
      await tick(clock.now + ms);
      animations.events.open();
      for (const child of childControls(content)) await child.idle(ms);
    },

    async advance(t) {
      if (start === undefined) scrolling.begin();
      start ??= clock.now - t * 1000;
      await tick(Math.round((start + t * 1000) * 1e6) / 1e6); // 0.3 s is 300 ms, not just under
    },

    /**
     * Whatever the page's Content Security Policy says, eval works at the start of a call from
     * outside. So where there is a `seek`, this is a call of its own.
     */
    async present(t) {
      if (seek && window === top) await seekTo(t);
      else animations.events.open();
      for (const child of childControls(content)) await child.show(t);
      await settle();
      hideCaret();
      refusals.check();
    },

    show: (t) => control.advance(t).then(() => control.present(t)),
  };
  seedRandom();
  window.framegate = { knobs };
  window[CONTROL] = control;
}

/** It blinks in real time. */
function hideCaret() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (!focused?.matches("input, textarea, :read-write")) return;
  focused.style.setProperty("caret-color", "transparent", "important");
}

/** Not every thenable: a GSAP timeline is one, and would be awaited until it had played. */
const isPromise = (value) => value?.[Symbol.toStringTag] === "Promise";

/** Run a scene's expression in the page's global scope. */
const evaluate = (source, t) => new Function("t", "return eval(arguments[1])")(t, source);

/** Return a function that gives null once `expression` holds, and until then the reason. */
function readiness(expression) {
  let reason = expression ? "has not been tried" : null;
  let awaited = false;
  return () => {
    if (reason === null || awaited) return reason;
    try {
      const value = evaluate(expression);
      reason = value ? null : `is ${value}`;
      if (isPromise(value)) {
        [awaited, reason] = [true, "is a promise that is still pending"];
        value.then((result) => ([awaited, reason] = [false, result === false ? "is false" : null]));
      }
    } catch (error) {
      if (error instanceof SyntaxError) fail(`\`ready\` is not JavaScript: ${error.message}`);
      reason = `throws ${error}`;
    }
    return reason;
  };
}

/** Return the controls of embedded documents. One of another origin cannot be reached. */
function childControls(content) {
  return content
    .all("iframe:is(:not([sandbox]), [sandbox~=allow-scripts]), object, embed")
    .map((element) => element.contentDocument ?? element.getSVGDocument())
    .flatMap((child) => child?.defaultView[CONTROL] ?? []);
}

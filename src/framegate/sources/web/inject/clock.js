// The time that scripts see, and their timers. It moves only when it is told to.

const EPOCH = Date.UTC(2024, 0, 1, 12);

function installClock() {
  const timers = new Map();
  const frameCallbacks = new Map();
  let lastId = 0;
  let nesting = 0;

  function schedule(id, timer) {
    // HTML's rule for nested timers, without which a chain of zero delays would never end.
    const delay = Math.max(timer.delay | 0, nesting > 5 ? 4 : 0);
    timers.delete(id); // timers that fall due together run in the order of their scheduling
    timers.set(id, { ...timer, due: clock.now + delay, nesting: nesting + 1 });
    return id;
  }

  function attempt(callback, ...args) {
    try {
      if (typeof callback === "function") callback.apply(window, args);
      else (0, eval)(String(callback));
    } catch (error) {
      reportError(error);
    }
  }

  const clock = {
    now: 0,

    /** Return the first timer that is due by `limit`, as `{ due, fire }`, if there is one. */
    nextTimer(limit) {
      let id, timer;
      for (const entry of timers) {
        if (entry[1].due <= limit && !(timer?.due <= entry[1].due)) [id, timer] = entry;
      }
      const fire = () => {
        if (!timers.has(id)) return;
        nesting = timer.nesting;
        if (timer.repeats) schedule(id, timer);
        else timers.delete(id);
        attempt(timer.callback, ...timer.args);
      };
      return timer && { due: timer.due, fire };
    },

    runFrameCallbacks() {
      nesting = 0;
      for (const id of [...frameCallbacks.keys()]) {
        const callback = frameCallbacks.get(id); // an earlier callback may have cancelled it
        frameCallbacks.delete(id);
        if (callback) attempt(callback, clock.now);
      }
    },
  };

  const starter =
    (repeats) =>
    (callback, delay, ...args) =>
      schedule(++lastId, { callback, delay, args, repeats });
  const cancel = (id) => void timers.delete(Number(id));
  const idleDeadline = { didTimeout: false, timeRemaining: () => 50 };
  Object.assign(window, {
    setTimeout: starter(false),
    setInterval: starter(true),
    requestIdleCallback: (callback) => starter(false)(callback, 0, idleDeadline),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelIdleCallback: cancel,
    requestAnimationFrame(callback) {
      frameCallbacks.set(++lastId, callback);
      return lastId;
    },
    cancelAnimationFrame: (id) => void frameCallbacks.delete(id),
  });
  replaceTimeSources(() => clock.now);
  return clock;
}

function replaceTimeSources(elapsed) {
  const today = () => EPOCH + Math.floor(elapsed());
  Performance.prototype.now = elapsed;
  hookProperty(Performance.prototype, "timeOrigin", { get: () => EPOCH });
  hookProperty(Event.prototype, "timeStamp", { get: elapsed });

  Date.now = today;
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (RealDate) => new RealDate(today()).toString(),
    construct: (RealDate, args, subclass) =>
      Reflect.construct(RealDate, args.length ? args : [today()], subclass),
  });

  const formats = Intl.DateTimeFormat.prototype;
  hookMethod(formats, "formatToParts", (format, date = today()) => format(date));
  const format = hookProperty(formats, "format", {
    get() {
      return (date = today()) => format.get.call(this)(date);
    },
  });
}

/** Marsaglia's xorshift128, from a fixed state. */
function seedRandom() {
  let [x, y, z, w] = [0x9e3779b9, 0x243f6a88, 0xb7e15162, 0x6a09e667];
  Math.random = () => {
    const mixed = x ^ (x << 11);
    [x, y, z, w] = [y, z, w, w ^ (w >>> 19) ^ mixed ^ (mixed >>> 8)];
    return (w >>> 0) / 2 ** 32;
  };
}

// The time that scripts see, and their timers. It moves only when it is told to.

const EPOCH = Date.UTC(2024, 0, 1, 12);
const IDLE_PERIOD_MS = 50;
const IDLE_READS_PER_MS = 100;
const READS_OF_A_BUSY_WAIT = 5e6;

function installClock() {
  const timers = new Map();
  const frameCallbacks = new Map();
  let lastId = 0;
  let nesting = 0;
  let idleFrom = 0;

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

  /** Asking for the time that remains uses it up, so that a loop until the deadline ends. */
  function idlePeriod(callback) {
    let reads = 0;
    const timeRemaining = () => {
      const used = Math.min(reads++ / IDLE_READS_PER_MS, IDLE_PERIOD_MS);
      idleFrom = clock.now + Math.floor(used);
      return IDLE_PERIOD_MS - used;
    };
    callback({ didTimeout: false, timeRemaining });
  }

  function requestIdleCallback(callback) {
    const id = ++lastId;
    const whenIdle = () => {
      if (clock.now >= idleFrom) idlePeriod(callback);
      else schedule(id, { callback: whenIdle, delay: Math.ceil(idleFrom - clock.now), args: [] });
    };
    return schedule(id, { callback: whenIdle, delay: 0, args: [] });
  }

  function requestAnimationFrame(callback) {
    frameCallbacks.set(++lastId, callback);
    return lastId;
  }

  const cancelAnimationFrame = (id) => void frameCallbacks.delete(id);
  Object.assign(window, {
    setTimeout: starter(false),
    setInterval: starter(true),
    requestIdleCallback,
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelIdleCallback: cancel,
    requestAnimationFrame,
    webkitRequestAnimationFrame: requestAnimationFrame,
    cancelAnimationFrame,
    webkitCancelAnimationFrame: cancelAnimationFrame,
  });
  replaceOtherDelays(starter(false));
  replaceTimeSources(readingsOf(clock));
  return clock;
}

function replaceOtherDelays(startTimer) {
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    startTimer(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };
  hookMethod(Scheduler.prototype, "postTask", function (post, task, options) {
    if (!(options?.delay > 0) || options.signal?.aborted) return post(task, options);
    return new Promise((resolve, reject) => {
      startTimer(
        () => this.postTask(task, { ...options, delay: 0 }).then(resolve, reject),
        options.delay,
      );
      options.signal?.addEventListener("abort", () => reject(options.signal.reason));
    });
  });
}

/** A loop that waits for the time to pass would never end, so at length it sees the time creep. */
function readingsOf(clock) {
  let [instant, reads, latest] = [0, 0, 0];
  return () => {
    if (instant !== clock.now) [instant, reads] = [clock.now, 0];
    latest = Math.max(latest, instant) + (++reads > READS_OF_A_BUSY_WAIT ? 0.001 : 0);
    return latest;
  };
}

function replaceTimeSources(elapsed) {
  const today = () => EPOCH + Math.floor(elapsed());
  Performance.prototype.now = elapsed;
  hookProperty(Performance.prototype, "timeOrigin", { get: () => EPOCH });
  hookProperty(Event.prototype, "timeStamp", { get: elapsed });

  hookMethod(Performance.prototype, "mark", (mark, name, options) =>
    mark(name, { startTime: elapsed(), ...options }),
  );
  hookMethod(Performance.prototype, "measure", (measure, name, start, end) => {
    const span = typeof start === "object" ? start : { start, end };
    const isOpen = span?.end === undefined && span?.duration === undefined;
    return measure(name, isOpen ? { ...span, end: elapsed() } : span);
  });

  if (window.Temporal) {
    const { Now, Instant } = Temporal;
    Now.instant = () => Instant.fromEpochMilliseconds(today());
    Now.zonedDateTimeISO = (zone = "UTC") => Now.instant().toZonedDateTimeISO(zone);
    for (const part of ["Date", "DateTime", "Time"]) {
      Now[`plain${part}ISO`] = (zone) => Now.zonedDateTimeISO(zone)[`toPlain${part}`]();
    }
  }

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

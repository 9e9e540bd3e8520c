// CSS animations, Web Animations and SMIL.
//
// The document's timeline is stopped from outside, so each of them plays at a speed of zero.
// Moving them along by hand leaves pausing, reversing and ending to the browser, and the page
// sees the states and events that it expects.

const TREE_EVENTS = [
  "beginEvent",
  "endEvent",
  ...["start", "iteration", "end", "cancel"].map((name) => `animation${name}`),
  ...["run", "start", "end", "cancel"].map((name) => `transition${name}`),
];
const anchors = new WeakMap();

/**
 * Move `player` on by the time between `from` and `to`. Positions are counted from the last time
 * that anything else moved it, so that the browser's rounding does not add up.
 * `write` says whether the player reached its end: if that is then moved, it has played on.
 */
function movePlayer(player, { read, write, rate }, from, to) {
  let anchor = anchors.get(player);
  if (anchor?.left !== read() || anchor.rate !== rate || !(anchor.ended || anchor.until === from)) {
    anchor = { position: read(), since: from, rate };
  }
  const ended = write(anchor.position + (to - anchor.since) * rate);
  anchors.set(player, { ...anchor, left: read(), until: to, ended });
}

function controlAnimations(clock, content) {
  const events = eventGate();
  // getAnimations() leaves out one that is in its end delay, or has no element in the document.
  const known = new Set();
  const adopted = new WeakSet();
  const running = new Set(); // so that these, at least, are never collected

  function adopt(animation) {
    if (adopted.has(animation)) return animation;
    adopted.add(animation);
    known.add(new WeakRef(animation));
    running.add(animation);
    events.watch(animation, ["finish", "cancel", "remove"]);
    return animation;
  }

  function findRunning() {
    for (const root of content.roots) {
      events.watch(root === document ? window : root, TREE_EVENTS);
      root.getAnimations().forEach(adopt);
    }
    running.clear();
    for (const reference of known) {
      const each = reference.deref();
      if (!each) known.delete(reference);
      else if (each.playState === "running" && each.timeline instanceof DocumentTimeline) {
        running.add(each);
      }
    }
  }

  replaceTimelines(clock, adopt);
  changeRatesAtOnce();
  let awaited = false;
  const ready = hookProperty(Animation.prototype, "ready", {
    get() {
      awaited = true;
      return events.after(ready.get.call(this));
    },
  });

  return {
    events,

    /** Say whether the page asked for a promise that only a real paint resolves. */
    needPaint: () => awaited && !(awaited = false),

    /** Move every animation; say whether there was any. */
    move(from, to) {
      findRunning();
      for (const animation of running) {
        const read = () => animation.currentTime;
        const write = (time) => {
          animation.currentTime = time;
          if (animation.playState !== "finished") return false;
          animation.finish(); // a seek may overshoot
          return true;
        };
        movePlayer(animation, { read, write, rate: animation.playbackRate }, from, to);
      }
      const drawings = content
        .all("svg:has(animate, animateMotion, animateTransform, set)")
        .filter((svg) => !svg.ownerSVGElement && !svg.animationsPaused());
      for (const svg of drawings) {
        const read = () => svg.getCurrentTime() * 1000;
        const write = (time) => {
          const before = svg.getCurrentTime();
          svg.setCurrentTime(time / 1000);
          announceRepeats(svg, before, events);
        };
        movePlayer(svg, { read, write, rate: 1 }, from, to);
      }
      return running.size + drawings.length > 0;
    },
  };
}

/**
 * Show the page timelines that follow the clock. One that it makes itself would run in real time,
 * so its animations really play on the document's.
 */
function replaceTimelines(clock, adopt) {
  const origins = new WeakMap();
  const chosen = new WeakMap();
  const real = (timeline) => (origins.has(timeline) ? document.timeline : timeline);
  const timeOn = (timeline) => clock.now - (origins.get(timeline) ?? 0);
  const choose = (animation, timeline) => {
    chosen.set(animation, origins.has(timeline) ? timeline : undefined);
    return adopt(animation);
  };

  hookConstructor("DocumentTimeline", (construct, options) => {
    const timeline = construct(options);
    origins.set(timeline, Number(options?.originTime ?? 0));
    return timeline;
  });
  hookConstructor("Animation", (construct, effect, ...timeline) =>
    choose(construct(effect, ...timeline.map(real)), timeline[0]),
  );
  hookMethod(Element.prototype, "animate", (animate, keyframes, options) => {
    const own = origins.has(options?.timeline) && { ...options, timeline: document.timeline };
    return choose(animate(keyframes, own || options), options?.timeline);
  });
  const timelineOf = hookProperty(Animation.prototype, "timeline", {
    get() {
      return chosen.get(this) ?? timelineOf.get.call(this);
    },
    set(timeline) {
      timelineOf.set.call(choose(this, timeline), real(timeline));
    },
  });

  const currentTime = hookProperty(AnimationTimeline.prototype, "currentTime", {
    get() {
      return this instanceof DocumentTimeline ? timeOn(this) : currentTime.get.call(this);
    },
  });
  const lead = (animation) => timeOn(animation.timeline) - currentTime.get.call(document.timeline);
  const shifted = (time, by) => (typeof time === "number" ? time + by : time);
  const startTime = hookProperty(Animation.prototype, "startTime", {
    get() {
      return shifted(startTime.get.call(this), lead(this));
    },
    set(time) {
      startTime.set.call(this, shifted(time, -lead(this)));
    },
  });
}

/** The browser tells of a SMIL animation's beginning and end after a seek, but not of a repeat. */
function announceRepeats(svg, before, events) {
  for (const animation of svg.querySelectorAll("[repeatCount], [repeatDur]")) {
    try {
      const round = (time) =>
        Math.floor(Math.max(time - animation.getStartTime(), 0) / animation.getSimpleDuration());
      if (round(svg.getCurrentTime()) === round(before)) continue;
      events.later(() => animation.dispatchEvent(new Event("repeatEvent")));
    } catch {
      // It has ended, or has no duration.
    }
  }
}

/** The browser would put a new rate off until its next real paint. */
function changeRatesAtOnce() {
  hookMethod(Animation.prototype, "updatePlaybackRate", function (update, rate) {
    update(rate);
    this.playbackRate = rate;
  });
  hookMethod(Animation.prototype, "reverse", function (reverse) {
    const rate = -this.playbackRate;
    reverse();
    this.playbackRate = rate;
  });
}

/**
 * Animations report to the page in real paints, which may also happen between two frames.
 * What they report then is held, so that it always arrives with the next frame.
 */
function eventGate() {
  const gated = new WeakMap();
  let held = null;

  function intercept(event) {
    if (!held || !event.isTrusted) return;
    const [target, copy] = [event.target, new event.constructor(event.type, event)];
    event.stopImmediatePropagation();
    held.push(() => target.dispatchEvent(copy));
  }

  return {
    watch: (target, names) =>
      names.forEach((name) => target.addEventListener(name, intercept, true)),

    after(promise) {
      const pass = (value) => (held ? new Promise((go) => held.push(() => go(value))) : value);
      if (!gated.has(promise)) gated.set(promise, promise.then(pass));
      gated.get(promise).catch(() => {}); // as for the original, a rejection is no page error
      return gated.get(promise);
    },

    later: (deliver) => held.push(deliver),

    close: () => void (held ??= []),

    open() {
      const deliveries = held;
      held = null;
      deliveries?.forEach((deliver) => deliver());
    },
  };
}

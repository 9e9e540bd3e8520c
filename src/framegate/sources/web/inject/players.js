// What plays by itself: CSS and Web Animations, SMIL, video and audio.
//
// Each of them believes that it is playing, but at a speed of zero: the document's timeline is
// stopped from outside, and media here. Moving them along by hand then leaves pausing, reversing
// and ending to the browser, and the page sees the states and events that it expects.

const anchors = new WeakMap();

/**
 * Move `player` on by the time between `from` and `to`. Positions are counted from the last time
 * that anything else moved it, so that the browser's rounding does not add up.
 */
function movePlayer(player, { read, write, rate }, from, to) {
  let anchor = anchors.get(player);
  if (anchor?.left !== read() || anchor.rate !== rate || anchor.until !== from) {
    anchor = { position: read(), since: from, rate };
  }
  write(anchor.position + (to - anchor.since) * rate);
  anchors.set(player, { ...anchor, left: read(), until: to });
}

function controlAnimations(clock, content) {
  const timeline = hookProperty(AnimationTimeline.prototype, "currentTime", {
    get() {
      return this instanceof DocumentTimeline ? clock.now : timeline.get.call(this);
    },
  });
  const lead = () => clock.now - timeline.get.call(document.timeline);
  const shifted = (time, by) => (typeof time === "number" ? time + by : time);
  const startTime = hookProperty(Animation.prototype, "startTime", {
    get() {
      return shifted(startTime.get.call(this), lead());
    },
    set(time) {
      startTime.set.call(this, shifted(time, -lead()));
    },
  });

  /** Move every animation; say whether there was any. */
  return (from, to) => {
    const animations = [...content.roots]
      .flatMap((root) => root.getAnimations())
      .filter((each) => each.playState === "running" && each.timeline instanceof DocumentTimeline);
    for (const animation of animations) {
      const read = () => animation.currentTime;
      const write = (time) => {
        animation.currentTime = time;
        if (animation.playState === "finished") animation.finish(); // a seek may overshoot
      };
      movePlayer(animation, { read, write, rate: animation.playbackRate }, from, to);
    }
    const drawings = content
      .all("svg:has(animate, animateMotion, animateTransform, set)")
      .filter((svg) => !svg.ownerSVGElement && !svg.animationsPaused());
    for (const svg of drawings) {
      const read = () => svg.getCurrentTime() * 1000;
      const write = (time) => svg.setCurrentTime(time / 1000);
      movePlayer(svg, { read, write, rate: 1 }, from, to);
    }
    return animations.length + drawings.length > 0;
  };
}

// Containers round their timestamps, so a seek to a frame's very start may show the one before.
const SEEK_MARGIN_MS = 1;

function controlMedia(clock, content) {
  const prototype = HTMLMediaElement.prototype;
  const states = new Map();

  function stateOf(media) {
    if (!states.has(media)) {
      states.set(media, { rate: realRate.get.call(media), since: clock.now });
      realRate.set.call(media, 0);
      realDefaultRate.set.call(media, 0);
      media.addEventListener("play", () => (stateOf(media).since = clock.now));
      if (media.preload !== "auto") media.preload = "auto";
    }
    return states.get(media);
  }

  const pageRate = {
    get() {
      return stateOf(this).rate;
    },
    set(rate) {
      stateOf(this).rate = Number(rate);
    },
  };
  const realRate = hookProperty(prototype, "playbackRate", pageRate);
  const realDefaultRate = hookProperty(prototype, "defaultPlaybackRate", pageRate);
  const source = hookProperty(prototype, "src", {
    set(address) {
      stateOf(this);
      source.set.call(this, address);
    },
  });
  hookMethod(prototype, "play", function (play) {
    stateOf(this);
    return play();
  });
  addEventListener(
    "loadstart",
    ({ target }) => target instanceof HTMLMediaElement && stateOf(target),
    true,
  );

  function isBusy(media) {
    const hasSource = [media.NETWORK_IDLE, media.NETWORK_LOADING].includes(media.networkState);
    return hasSource && !media.error && (media.seeking || media.readyState < media.HAVE_ENOUGH_DATA);
  }

  return {
    move(to) {
      for (const [media, state] of states) {
        const read = () => media.currentTime * 1000;
        const write = (time) => {
          const seconds = (time + SEEK_MARGIN_MS) / 1000;
          media.currentTime = media.loop ? seconds % media.duration : seconds;
        };
        if (!media.paused && media.readyState && to > state.since) {
          movePlayer(media, { read, write, rate: state.rate }, state.since, to);
        }
        state.since = to;
      }
    },

    /** Wait until each shows the picture for its position. */
    async finish() {
      content.all("video, audio").forEach(stateOf);
      for (const media of states.keys()) {
        if (isBusy(media)) {
          while (isBusy(media)) await realDelay(1);
          await realPaint();
        }
        if (media.error && media.currentSrc) {
          fail(`cannot play ${media.currentSrc}: ${media.error.message}`);
        }
      }
    },
  };
}

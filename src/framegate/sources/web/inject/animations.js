// CSS animations, Web Animations and SMIL.
//
// The document's timeline is stopped from outside, so each of them plays at a speed of zero.
// Moving them along by hand leaves pausing, reversing and ending to the browser, and the page
// sees the states and events that it expects.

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

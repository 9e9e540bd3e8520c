// Video and audio. They never really play: the page is told that they do, and each frame seeks.

// Containers round their timestamps, so a seek to a frame's very start may show the one before.
const SEEK_MARGIN_MS = 1;

function controlMedia(clock, content) {
  const prototype = HTMLMediaElement.prototype;
  const realPause = prototype.pause;
  const known = new Set();
  const playingSince = new Map();
  const mayAutoplay = new WeakSet();

  function adopt(media) {
    if (known.has(media)) return;
    known.add(media);
    mayAutoplay.add(media);
    realPause.call(media); // which also calls off the browser's own autoplay
    media.addEventListener("loadstart", () => realPause.call(media));
    media.addEventListener(
      "canplay",
      () => media.autoplay && mayAutoplay.has(media) && media.play(),
    );
    if (media.preload !== "auto") media.preload = "auto";
  }

  function announce(media, ...events) {
    queueMicrotask(() => events.forEach((name) => media.dispatchEvent(new Event(name))));
  }

  prototype.play = async function () {
    adopt(this);
    mayAutoplay.delete(this);
    if (playingSince.has(this)) return;
    if (this.ended) this.currentTime = 0;
    playingSince.set(this, clock.now);
    await untilIdle(this);
    announce(this, "play", "playing");
  };
  prototype.pause = function () {
    adopt(this);
    mayAutoplay.delete(this);
    if (playingSince.delete(this)) announce(this, "pause");
  };
  hookProperty(prototype, "paused", {
    get() {
      return !playingSince.has(this);
    },
  });
  const source = hookProperty(prototype, "src", {
    set(address) {
      adopt(this);
      playingSince.delete(this);
      mayAutoplay.add(this);
      source.set.call(this, address);
    },
  });
  addEventListener(
    "loadstart",
    ({ target }) => target instanceof HTMLMediaElement && adopt(target),
    true,
  );

  return {
    move(to) {
      for (const [media, since] of playingSince) {
        const read = () => media.currentTime * 1000;
        const write = (time) => {
          const seconds = (time + SEEK_MARGIN_MS) / 1000;
          media.currentTime = media.loop ? seconds % media.duration : seconds;
          if (!media.loop && seconds >= media.duration) {
            media.pause();
            announce(media, "ended");
          }
        };
        playingSince.set(media, to);
        if (media.readyState && to > since) {
          movePlayer(media, { read, write, rate: media.playbackRate }, since, to);
        }
      }
    },

    /** Wait until each shows the picture for its position. */
    async finish() {
      content.all("video, audio").forEach(adopt);
      for (const media of known) {
        if (isBusy(media)) await untilIdle(media).then(realPaint);
        if (media.error && media.currentSrc) {
          fail(`cannot play ${media.currentSrc}: ${media.error.message}`);
        }
      }
    },
  };
}

function isBusy(media) {
  const hasSource = [media.NETWORK_IDLE, media.NETWORK_LOADING].includes(media.networkState);
  return hasSource && !media.error && (media.seeking || media.readyState < media.HAVE_FUTURE_DATA);
}

async function untilIdle(media) {
  do await realDelay(1);
  while (isBusy(media));
}

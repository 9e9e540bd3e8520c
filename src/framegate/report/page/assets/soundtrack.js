// Playing one of a scene's sounds, in step with its picture or alone.
import { button, buttonGroup, el, press, unpacked, watchNearness } from "./dom.js";

const MOST_LAG = 0.04; // seconds; viewers notice sound that is 45 ms early

let speakers; // one for the page, made in a gesture, since browsers allow no sound before one
let playingAlone;

export class Soundtrack {
  #choice; // a side of a sound, or undefined for silence
  #decoded = null; // `{ choice, buffer }`: two minutes take 46 MB, so only one is kept
  #voice = null;
  #lagged = false;
  #status = el("span", { class: "muted", role: "status" });

  /**
   * `sides` are `{ label, audio, playable }`, where `audio` names a block of the page, if there is
   * one. `from()` gives the time to start alone at, and `heard(time)` follows that playing.
   */
  constructor(sides, { from, heard, pausePicture, hasPicture }) {
    Object.assign(this, { heard, pausePicture });
    const choices = [...sides.filter((side) => side.audio), undefined];
    const handles = choices.map((side, place) => button(side?.label ?? "Mute", () => pick(place)));
    const pick = (place) => {
      this.#choice = choices[place];
      press(handles, place);
      handles.forEach(
        (each, at) => (each.dataset.key = at === (place + 1) % handles.length ? "a" : ""),
      );
      this.#silence();
      this.#status.textContent = "";
    };
    pick(Math.max(0, choices.indexOf(sides[1])));
    this.alone = button("Play sound alone", () => this.#toggleAlone(from()), {
      key: hasPicture ? undefined : "p",
    });
    this.node = el(
      "div",
      { class: "listen" },
      "Listen to",
      buttonGroup("Sound", handles),
      this.alone,
      this.#status,
    );
    watchNearness(this.node, (near) => {
      if (near) return;
      this.pause();
      this.#decoded = null;
    });
  }

  /** Get ready to play. Call it in a gesture. */
  async wake() {
    playingAlone?.pause();
    speakers ??= new AudioContext();
    speakers.resume();
    await this.#decode();
  }

  /** Sound as at `time` on the clip's timeline. Call it for each frame. */
  follow(time, speed) {
    const buffer = this.#decoded?.choice === this.#choice && this.#decoded?.buffer;
    if (!buffer) return void this.#decode();
    const voice = this.#voice;
    if (voice?.speed === speed) {
      // One late frame is no reason for an audible jump.
      const lags = Math.abs(this.#timeOf(voice) - time) > MOST_LAG * speed;
      const jumps = lags && this.#lagged;
      this.#lagged = lags;
      if (!jumps) return;
    }
    this.#silence();
    const [start, end] = this.#choice.playable;
    if (time < start || time >= end) return;
    const source = new AudioBufferSourceNode(speakers, { buffer, playbackRate: speed });
    source.connect(speakers.destination);
    source.start(0, time - start + (speakers.outputLatency ?? 0) * speed);
    this.#voice = { source, speed, time, since: speakers.currentTime };
  }

  pause() {
    this.#silence();
    if (playingAlone !== this) return;
    playingAlone = null;
    this.alone.textContent = "Play sound alone";
  }

  #timeOf({ time, since, speed }) {
    return time + (speakers.currentTime - since) * speed;
  }

  #silence() {
    this.#voice?.source.stop();
    [this.#voice, this.#lagged] = [null, false];
  }

  async #decode() {
    const choice = this.#choice;
    if (!choice || this.#decoded?.choice === choice) return;
    const decoded = (this.#decoded = { choice });
    const { buffer: bytes } = unpacked(document.getElementById(choice.audio).textContent);
    try {
      decoded.buffer = await speakers.decodeAudioData(bytes);
    } catch {
      this.#status.textContent = "This browser cannot play the sound, which is Opus in WebM.";
    }
  }

  async #toggleAlone(from) {
    if (playingAlone === this) return this.pause();
    this.pausePicture();
    await this.wake();
    if (!this.#choice) return;
    playingAlone = this;
    this.alone.textContent = "Stop";
    const [start, end] = this.#choice.playable;
    const time = from >= start && from < end ? from : start;
    const clock = (this.clock = { time, since: speakers.currentTime, speed: 1 });
    const tick = () => {
      if (playingAlone !== this || this.clock !== clock) return;
      const now = this.#timeOf(clock);
      if (now >= end) return this.pause();
      this.follow(now, 1);
      this.heard(now);
      requestAnimationFrame(tick);
    };
    tick();
  }
}

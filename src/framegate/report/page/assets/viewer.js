// Which frame a viewport shows, and from where: a still, which has exact pixels, or the video.
import { clamp, el, frameName, overlap, watchNearness } from "./dom.js";
import { heatBetween } from "./heat.js";
import { loadPicture } from "./picture.js";
import { readOut } from "./readout.js";
import { Toolbar } from "./toolbar.js";
import { Transport } from "./transport.js";
import { Viewport } from "./viewport.js";

const IGNORED = "dashed regions are on the scene’s ignore list: they are dimmed, and never fail it";

async function panelsOf({ pictures: numbers }) {
  const pictures = await Promise.all(numbers.map(loadPicture));
  const heat = pictures.every(Boolean) ? heatBetween(...pictures) : null;
  const { width, height } = heat ?? pictures.find(Boolean);
  return { pictures, heat, size: { width, height } };
}

function depicts(still, difference) {
  const { worst_frame: frame, worst_frame_before: before, box } = difference;
  const inView = !still.crop || overlap(still.crop, box);
  return still.frame === frame && still.frame_before === before && inView;
}

export class Viewer {
  #place = {}; // the `frame`, its `still` if that is to be shown, and the `difference` chosen
  #playing = false;
  #near = false;
  #loading = false;
  #overtaken = false;
  #notes = [];
  #position = el("p", { class: "position" });
  #facts = el("ul", { class: "facts" });
  #readout = el("output", { class: "readout" });

  /** `stills` come worst first. `chosen(frame, difference)` hears what is on show. */
  constructor(stills, { sides, fps, ignored, differences = [], player, sound, chosen }) {
    Object.assign(this, { sides, fps, ignored, differences, player, sound, chosen });
    this.stills = stills.toSorted((a, b) => a.frame - b.frame);
    if (ignored.length) this.#notes.push(IGNORED);
    this.viewport = new Viewport(sides, (scale) => {
      this.toolbar.show(scale);
      readOut(this.#readout, this.viewport.shown, this.viewport.cursor);
    });
    this.toolbar = new Toolbar(this.viewport, player || stills.length > 1 ? this.stills : [], {
      choose: (still) => this.#choose(still),
      turn: (by) => this.#turn(by),
      worst: () => this.#goToWorst(),
      remode: () => this.#remode(),
    });
    this.transport =
      player &&
      new Transport(player.length, {
        toggle: () => this.#toggle(),
        step: (by) => this.seek(this.#place.frame + by),
        seek: (frame) => this.seek(frame),
        pace: () => player.pace(this.transport.speed),
      });
    this.toolbar.node.hidden = Boolean(player?.samePicture);
    const status = el("div", { class: "status" }, this.#position, this.#readout);
    const dock = el("div", { class: "dock" }, this.transport?.node, status);
    this.node = el(
      "div",
      { class: "viewer" },
      this.toolbar.node,
      this.viewport.node,
      dock,
      this.#facts,
    );
    if (differences.length) this.visit(differences[0]);
    else if (stills.length) this.#choose(stills[0]);
    else this.seek(0);
    watchNearness(this.node, (near) => {
      this.#near = near;
      this.#go(this.#place);
    });
  }

  /** Stop at a frame. Without a video, that is the nearest one that has a still. */
  seek(wanted, difference = this.#place.difference) {
    if (!this.player) {
      const distance = (still) => Math.abs(still.frame - wanted);
      const [nearest] = this.stills.toSorted((a, b) => distance(a) - distance(b));
      return this.#go({ frame: nearest?.frame ?? wanted, still: nearest, difference });
    }
    const frame = clamp(wanted, 0, this.player.length - 1);
    const inStep = (still) =>
      still.frame === frame &&
      still.frame_before === frame &&
      !still.crop &&
      !still.pictures.includes(null);
    this.#go({ frame, still: this.stills.find(inStep), difference });
  }

  stop() {
    if (this.#playing) this.seek(this.#place.frame);
  }

  visit(difference) {
    const still = this.stills.find((each) => depicts(each, difference));
    if (still) this.#go({ frame: still.frame, still, difference });
    else this.seek(difference.worst_frame, difference);
  }

  #choose(still) {
    const difference = this.differences.find((each) => depicts(still, each));
    this.#go({ frame: still.frame, still, difference });
  }

  #turn(by) {
    const { frame, still } = this.#place;
    const following = this.stills.filter((each) => each.frame <= frame).length;
    const next = still ? this.stills.indexOf(still) + by : following + Math.min(by, 0);
    this.#choose(this.stills.at(next % this.stills.length));
  }

  #remode() {
    if (!this.viewport.shown) return;
    this.viewport.show(this.viewport.shown, this.toolbar.mode);
    this.viewport.reveal();
  }

  #goToWorst() {
    this.viewport.reveal();
    this.viewport.goToWorst();
    this.stop();
  }

  #toggle() {
    if (this.#playing) return this.seek(this.#place.frame);
    this.viewport.reveal();
    this.sound?.wake();
    this.#play(this.#place.frame);
  }

  #play(frame) {
    const { difference } = this.#place;
    this.#go({ frame: frame < this.player.length - 1 ? frame : 0, difference }, true);
  }

  #go(place, playing = false) {
    this.player?.pause();
    this.sound?.pause();
    this.#playing = playing;
    this.#mark(place);
    this.#load();
  }

  #mark(place) {
    this.#place = place;
    this.transport?.show(place.frame, this.#playing);
    this.#readout.ariaLive = this.#playing ? "off" : "polite";
    this.chosen(place.frame, place.difference);
  }

  /** One load runs at a time, and then the latest wish, so that scrubbing keeps showing frames. */
  async #load() {
    this.#overtaken = true;
    if (this.#loading) return;
    this.#loading = this.node.ariaBusy = true;
    while (this.#overtaken) {
      this.#overtaken = false;
      await this.#fetch(this.#place);
    }
    this.#loading = false;
    this.node.ariaBusy = !this.#near;
    if (this.#playing) this.#roll();
  }

  /** Hold pixels only while near the screen: a decoded 1080p pair takes some 40 MB. */
  async #fetch(place) {
    if (!this.#near || !(place.still || this.player)) {
      this.player?.close();
      return this.viewport.clear();
    }
    if (place.still) return this.#present(place, await panelsOf(place.still));
    const panels = await this.player.seek(place.frame).catch(() => this.#giveUpVideo());
    if (panels) this.#present(place, panels);
  }

  #giveUpVideo() {
    this.player = null;
    this.transport.node.replaceChildren(
      "This browser cannot play the video, which is VP9 in WebM.",
    );
    this.seek(this.#place.frame);
  }

  #roll() {
    this.player.pace(this.transport.speed);
    this.player.play({
      shown: (frame, panels) => {
        this.sound?.follow(this.player.time, this.transport.speed);
        this.#mark({ ...this.#place, frame });
        this.#present(this.#place, panels);
      },
      ended: () => (this.transport.loops ? this.#play(0) : this.seek(this.player.length - 1)),
      refused: () => this.seek(this.#place.frame),
    });
  }

  #present({ frame, still, difference }, panels) {
    const origin = still?.origin ?? [0, 0];
    const local = (box) => box && [box[0] - origin[0], box[1] - origin[1], box[2], box[3]];
    const during = difference && difference.frames[0] <= frame && frame <= difference.frames[1];
    const region = during ? local(difference.box) : null;
    const shown = {
      ...panels,
      still,
      origin,
      region,
      window: region ?? local(still?.window),
      ignored: this.ignored.map(local),
      exact: [Boolean(still) && !still.approximate, Boolean(still)],
      labels: this.#labels(still, panels.pictures),
    };
    this.viewport.show(shown, this.toolbar.mode);
    const exact = shown.exact.every(Boolean);
    this.#position.replaceChildren(
      el("strong", {}, frameName(frame, this.fps)),
      el(
        "span",
        { class: `badge ${exact ? "note" : "inconclusive"}` },
        exact ? "exact" : "approximate",
      ),
    );
    const facts = [...(still?.facts ?? []), ...this.#caveats(still), ...this.#notes];
    this.#facts.replaceChildren(...facts.map((fact) => el("li", {}, fact)));
  }

  #labels(still, pictures) {
    return this.sides.map((name, side) => {
      if (this.player?.samePicture) return "Picture";
      if (!still && !pictures[side])
        return `${name} · ended at frame ${this.player.n_frames[side] - 1}`;
      if (!still || still.frame_before === still.frame) return name;
      return `${name} · frame ${side ? still.frame : still.frame_before}`;
    });
  }

  #caveats(still) {
    const lossy = `“${this.sides[0]}” is from a lossy copy`;
    if (still)
      return still.approximate ? [`${lossy}, so faint differences may be the copy’s own`] : [];
    const { dot, approximate, least_delta: least, samePicture } = this.player;
    const compressed = `from a compressed video${dot > 2 ? ` at 1/${dot / 2} size` : ""}`;
    if (samePicture) return [compressed];
    return [
      compressed,
      approximate
        ? `${lossy}, so differences under ${least} code values are not marked`
        : "the difference was taken from the full frames",
    ];
  }
}

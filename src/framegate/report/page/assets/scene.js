// Filling a scene's card, once it is open and near the screen.
import { offerToCopy } from "./command.js";
import { button, clamp, el, embedded, watchNearness } from "./dom.js";
import { metricsTable, needsAttention } from "./metrics.js";
import { Player } from "./player.js";
import { framePlots, historyPlots } from "./plots.js";
import { Soundtrack } from "./soundtrack.js";
import { tabs } from "./tabs.js";
import { timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

const LEAD_IN = 0.5; // seconds to hear before a sound's fault

export function fillWhenSeen(card) {
  let near = false;
  const fillOnce = () => {
    if (!near || !card.open || card.classList.contains("filled")) return;
    card.classList.add("filled");
    fillScene(card.querySelector(".body"), card.id.replace("scene-", ""));
  };
  card.addEventListener("toggle", fillOnce);
  watchNearness(card, (isNear) => {
    near = isNear;
    fillOnce();
  });
}

function fillScene(body, number) {
  const details = embedded(`details-${number}`);
  if (!details) return;
  const gallery = embedded(`gallery-${number}`) ?? {};
  const differences = [...(details.differences ?? []), ...soundDifferences(details)];
  let current = { frame: 0 };
  const mark = (frame, difference) => {
    current = { frame, difference };
    line?.mark(frame, difference);
    for (const [link, target] of links) link.ariaCurrent = target === difference;
  };
  const seek = (frame, difference) => {
    const shown = pages.find((each) => each.viewer?.node.offsetParent);
    const viewer = viewerOf((sound && titled("Changes")) || shown || pages[0]);
    sound?.pause();
    viewer?.seek(frame, difference);
    // A sound can be played from where there is no picture.
    if (sound && !(frame < viewer?.player?.length)) mark(frame, difference);
  };
  const visit = (difference) => {
    if (!difference.box) return seek(difference.start, difference);
    const viewer = viewerOf(titled("Changes"));
    viewer?.visit(difference);
    viewer?.viewport.reveal();
  };
  const sound =
    details.sounds &&
    new Soundtrack(soundSides(details, number), {
      from: () => current.frame / details.fps,
      heard: (time) => line.mark(Math.floor(time * details.fps), current.difference),
      pausePicture: () => titled("Changes")?.viewer?.stop(),
      hasPicture: Boolean(gallery.playback),
    });
  const hasTimeline = sound || ((details.tracks || details.differences) && details.n_frames > 1);
  const line = hasTimeline ? timeline(details, differences, seek, visit) : null;
  const links = linkDifferences(body, differences, visit);
  const pages = pagesOf(number, details, gallery, sound, mark);
  const book = tabs(`scene-${number}`, pages);
  const titled = (title) => pages.find((page) => page.title === title);

  function viewerOf(page) {
    if (page?.pictured) book.choose(page);
    return page?.viewer;
  }

  const parts = [
    el("div", { class: "overview" }, body.querySelector(".remarks"), line?.node),
    sound && listening(sound, details, number),
    pages.length > 0 && book.node,
    gallery.left_out &&
      el(
        "p",
        { class: "muted" },
        `Pictures of this scene left out to keep the page small: ${gallery.left_out}.`,
      ),
    gallery.unplayed &&
      el("p", { class: "muted" }, "This scene’s video was left out to keep the page small."),
    details.command &&
      offerToCopy(
        el(
          "p",
          { class: "command" },
          el("span", {}, "If this is what you meant, run"),
          el("code", {}, details.command),
        ),
      ),
  ];
  body.append(...parts.filter(Boolean));
  const first =
    titled("Changes") || (details.readings?.some(needsAttention) && titled("Metrics")) || pages[0];
  if (first) book.choose(first);
  if (sound && !titled("Changes")) mark(0);
}

/** The faults of the sounds, with the frames that they span and the one to `start` listening at. */
function soundDifferences({ sounds = [], fps, n_frames: length }) {
  const frameAt = (time) => clamp(Math.floor(time * fps), 0, length - 1);
  return sounds.flatMap(({ faults, seconds: whole }) =>
    faults.map(({ kind, text, seconds: [from, to] = [0, whole] }) => ({
      kind,
      text,
      frames: [frameAt(from), frameAt(Math.max(from, to - 0.001))],
      start: frameAt(from - LEAD_IN),
    })),
  );
}

function soundSides({ sounds }, number) {
  return sounds
    .flatMap(({ sides, playable }) => sides.map(({ label }) => ({ label, playable })))
    .map((side, place) => ({
      ...side,
      audio: document.getElementById(`audio-${number}-${place}`)?.id,
    }));
}

/** The controls of the sound, with what cannot be heard and why. */
function listening(sound, details, number) {
  const note = (words) => el("p", { class: "muted" }, words);
  if (!soundSides(details, number).some((side) => side.audio))
    return note("This scene’s sound cannot be played: it was left out to keep the page small.");
  const cut = details.sounds.find(({ playable: [from, to], seconds }) => to - from < seconds - 0.1);
  const span = cut?.playable.map((time) => `${Math.round(time)} s`).join(" to ");
  if (cut) sound.node.append(note(`To keep the page small, it plays only from ${span}.`));
  return sound.node;
}

/** Make each line of the remarks that tells a difference lead to it. Return those links. */
function linkDifferences(body, differences, visit) {
  const links = new Map();
  const untold = differences.map(({ text }) => text.toLowerCase());
  const linked = (line) => {
    const place = untold.findIndex((text) => text && line.toLowerCase().includes(text));
    if (place < 0) return el("span", { class: "line" }, line);
    untold[place] = null;
    const link = button([el("i", {}, `${place + 1}`), el("span", {}, line)], () =>
      visit(differences[place]),
    );
    link.className = "difference";
    links.set(link, differences[place]);
    return link;
  };
  for (const detail of differences.length ? body.querySelectorAll(".remarks span") : [])
    detail.replaceChildren(...detail.textContent.split("\n").map(linked));
  return links;
}

function pagesOf(number, details, gallery, sound, chosen) {
  const terms = embedded("terms") ?? {};
  const trends = embedded(`trends-${number}`);
  const { fps, sides = ["Blessed", "Now"], ignored = [], differences } = details;
  const player =
    gallery.playback && new Player(gallery.playback, `video-${number}`, details.same_picture);
  return [
    (gallery.changes || player) &&
      viewerPage("Changes", gallery.changes ?? [], {
        sides,
        fps,
        ignored,
        differences,
        player,
        sound,
        chosen,
      }),
    gallery.delivery &&
      viewerPage("Delivery", gallery.delivery, {
        sides: ["Source", "Delivered"],
        fps,
        ignored: [],
        chosen,
      }),
    details.readings && { title: "Metrics", build: () => metricsTable(details, terms) },
    details.plots && { title: "Per frame", build: () => framePlots(details, terms) },
    trends?.trends.length && {
      title: "History",
      build: () => historyPlots(trends, embedded("ledger"), terms),
    },
  ].filter(Boolean);
}

function viewerPage(title, pairs, options) {
  const page = {
    title,
    pictured: true,
    build: () => (page.viewer = new Viewer(pairs, options)).node,
  };
  return page;
}

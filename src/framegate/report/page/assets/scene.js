// Filling a scene's card, once it is open and near the screen.
import { offerToCopy } from "./command.js";
import { button, el, embedded, watchNearness } from "./dom.js";
import { metricsTable, needsAttention } from "./metrics.js";
import { Player } from "./player.js";
import { framePlots, historyPlots } from "./plots.js";
import { tabs } from "./tabs.js";
import { timeline } from "./timeline.js";
import { Viewer } from "./viewer.js";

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
  details.fps ??= gallery.playback?.fps;
  const seek = (frame) => {
    const page = pages.find((each) => each.viewer?.node.offsetParent) ?? pages[0];
    viewerOf(page)?.seek(frame);
  };
  const visit = (difference) => {
    const viewer = viewerOf(titled("Changes"));
    viewer?.visit(difference);
    viewer?.viewport.reveal();
  };
  const hasTimeline = (details.tracks || details.differences) && details.n_frames > 1;
  const line = hasTimeline ? timeline(details, seek, visit) : null;
  const links = linkDifferences(body, details.differences ?? [], visit);
  const pages = pagesOf(number, details, gallery, (frame, difference) => {
    line?.mark(frame, difference);
    for (const [link, target] of links) link.ariaCurrent = target === difference;
  });
  const book = tabs(`scene-${number}`, pages);
  const titled = (title) => pages.find((page) => page.title === title);

  function viewerOf(page) {
    if (page?.pictured) book.choose(page);
    return page?.viewer;
  }

  const parts = [
    el("div", { class: "overview" }, body.querySelector(".remarks"), line?.node),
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
    titled("Changes") ||
    (details.readings?.some(needsAttention) && titled("Metrics")) ||
    pages[0];
  if (first) book.choose(first);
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

function pagesOf(number, details, gallery, chosen) {
  const terms = embedded("terms") ?? {};
  const trends = embedded(`trends-${number}`);
  const { fps, sides = ["Blessed", "Now"], ignored = [], differences } = details;
  const player = gallery.playback && new Player(gallery.playback, `video-${number}`);
  return [
    (gallery.changes || player) &&
      viewerPage("Changes", gallery.changes ?? [], {
        sides,
        fps,
        ignored,
        differences,
        player,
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

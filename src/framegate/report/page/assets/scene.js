// Filling a scene's card, once it is open and near the screen.
import { offerToCopy } from "./command.js";
import { el, embedded, watchNearness } from "./dom.js";
import { metricsTable, needsAttention } from "./metrics.js";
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
  const line =
    details.tracks && details.n_frames > 1 ? timeline(details, (frame) => seek(frame)) : null;
  const pages = pagesOf(number, details, gallery, (frame) => line?.mark(frame));
  const book = tabs(`scene-${number}`, pages);
  const pictured = pages.filter((page) => page.seek);

  function seek(frame) {
    const page = pictured.find((each) => each.isOnShow()) ?? pictured[0];
    if (!page) return;
    book.choose(page);
    page.seek(frame);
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
    details.command &&
      offerToCopy(
        el(
          "p",
          { class: "command" },
          el("span", {}, "If this picture is right, run"),
          el("code", {}, details.command),
        ),
      ),
  ];
  body.append(...parts.filter(Boolean));
  const titled = (title) => pages.find((page) => page.title === title);
  const first =
    titled("Changes") ||
    (details.readings?.some(needsAttention) && titled("Metrics")) ||
    (!details.plots && titled("History")) || // a page of the ledger alone has no frames to show
    pages[0];
  if (first) book.choose(first);
}

function pagesOf(number, details, gallery, chosen) {
  const terms = embedded("terms") ?? {};
  const trends = embedded(`trends-${number}`);
  const { fps, sides = ["Blessed", "Now"], ignored = [] } = details;
  return [
    gallery.changes && viewerPage("Changes", gallery.changes, { sides, fps, ignored, chosen }),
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
  let viewer;
  return {
    title,
    build: () => (viewer = new Viewer(pairs, options)).node,
    seek: (frame) => viewer.seek(frame),
    isOnShow: () => viewer?.node.offsetParent,
  };
}

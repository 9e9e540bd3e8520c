// Each metric over a scene's frames, and over the ledger's rows.
import { chart, linesOf } from "./chart.js";
import { el, figure, frameName, unpacked } from "./dom.js";

export function framePlots({ plots, fps }, terms) {
  return el(
    "div",
    { class: "charts" },
    plots.map((plot) => framePlot(plot, terms[plot.metric], fps)),
  );
}

function framePlot(plot, term, fps) {
  const { metric, step } = plot;
  const [high, low] = [plot.high, plot.low || plot.high].map((packed) =>
    unpacked(packed, Float32Array),
  );
  const extremes = (place) => [...new Set([low[place], high[place]])];
  const resting = Math.floor(plot.peak_frame / step);
  const peak = `${plot.peak_name}: ${figure((plot.dips ? low : high)[resting])}`;
  const describe = (place) => {
    if (place === resting) return `${peak} at ${frameName(plot.peak_frame, fps)}`;
    const last = Math.min((place + 1) * step, plot.n_frames) - 1;
    const frames = step > 1 ? `frames ${place * step}–${last}` : frameName(place, fps);
    return `${Number.isNaN(high[place]) ? "No value" : extremes(place).map(figure).join(" to ")} at ${frames}`;
  };
  const afterGap = (place) => Number.isNaN(high[place - 1]);
  const lines = linesOf(high, afterGap, (place) => extremes(place).map((value) => [place, value]));
  return chart({ metric, term, length: high.length, lines, marks: [], describe, resting });
}

export function historyPlots({ notes, trends: packed }, { rows, extent }, terms) {
  const trends = packed.map(({ metric, values, breaks, blesses, worse = [] }) => ({
    metric,
    worse,
    values: unpacked(values, Float64Array),
    breaks: unpacked(breaks, Uint16Array),
    blesses: unpacked(blesses, Uint16Array),
  }));
  trends.sort((a, b) => !a.worse.length - !b.worse.length);
  const key = el(
    "ul",
    { class: "facts" },
    el("li", {}, `${extent}, oldest commit first`),
    el("li", {}, el("i", { class: "worse" }), "got worse"),
    el("li", {}, el("i", { class: "bless" }), "blessed"),
    el("li", {}, el("i", { class: "break" }), "not comparable with the row before"),
  );
  const charts = trends.map((trend) => historyPlot(trend, rows, notes, terms[trend.metric]));
  return el(
    "div",
    { class: "history" },
    key,
    blessList(trends, rows, notes),
    el("div", { class: "charts" }, charts),
  );
}

function blessList(trends, rows, notes) {
  const items = rows.flatMap((row, place) => {
    const note = trends.find((trend) => trend.blesses[place])?.blesses[place];
    return note ? el("li", {}, el("i", { class: "bless" }), `${row}: ${notes[note]}`) : [];
  });
  return (
    items.length > 0 &&
    el("ul", { class: "blesses", tabindex: 0, "aria-label": "Blesses" }, items.reverse())
  );
}

function historyPlot({ metric, values, breaks, blesses, worse }, rows, notes, term) {
  const marked = (noted, name) => rows.flatMap((_, place) => (noted[place] ? [[place, name]] : []));
  const describe = (place) =>
    [
      `${Number.isNaN(values[place]) ? "No value" : figure(values[place])} at ${rows[place]}`,
      worse.includes(place) && "Worse than the row before",
      blesses[place] && `Blessed: ${notes[blesses[place]]}`,
      breaks[place] && `Not comparable: ${notes[breaks[place]]}`,
    ]
      .filter(Boolean)
      .join("\n");
  const marks = [
    ...marked(breaks, "break").map(([place, name]) => [place - 0.5, name]),
    ...marked(blesses, "bless"),
    ...worse.map((place) => [place, "worse"]),
  ];
  const lines = linesOf(values, (place) => breaks[place]);
  return chart({
    metric,
    term,
    length: rows.length,
    lines,
    marks,
    describe,
    resting: worse.at(-1) ?? lines.at(-1).at(-1)[0],
  });
}

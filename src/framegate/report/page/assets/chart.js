// A small line chart that can be read point by point, with the pointer or the arrow keys.
import { clamp, el, figure, percent, svg } from "./dom.js";

/**
 * `lines` are lists of `[place, value]`, with places from 0 to `length` - 1. `marks` are
 * `[place, class]`. `describe(place)` gives the caption, which starts at `resting`.
 */
export function chart({ metric, term, length, lines, marks, describe, resting }) {
  const values = lines.flat().map(([, value]) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const across = (place) => (place + 0.5) / length;
  const down = (value) => (most > least ? 0.08 + (0.84 * (most - value)) / (most - least) : 0.5);
  const point = ([place, value]) =>
    `${(100 * across(place)).toFixed(2)} ${(100 * down(value)).toFixed(2)}`;
  const rule = (place, name) => el("i", { class: name, style: { left: percent(across(place)) } });
  const dotted = lines.flatMap((line) => (length <= 30 || line.length === 1 ? line : []));
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    lines.map((line) => svg("path", { class: "line", d: `M${line.map(point).join("L")}` })),
    svg("path", { class: "dots", d: dotted.map((dot) => `M${point(dot)}h0`).join("") }),
  );

  const [cursor, caption] = [rule(resting, "cursor"), el("p", { class: "caption" })];
  const slider = {
    tabindex: 0,
    role: "slider",
    "aria-label": metric,
    "aria-valuemin": 0,
    "aria-valuemax": length - 1,
  };
  const area = el(
    "div",
    { class: "area", ...slider },
    marks.map((mark) => rule(...mark)),
    drawing,
    cursor,
  );
  let current;
  const read = (place) => {
    current = clamp(place, 0, length - 1);
    cursor.style.left = percent(across(current));
    caption.textContent = describe(current);
    area.setAttribute("aria-valuenow", current);
    area.setAttribute("aria-valuetext", caption.textContent);
  };
  area.onpointermove = area.onpointerdown = (event) => {
    const { left, width } = area.getBoundingClientRect();
    read(Math.floor(((event.clientX - left) / width) * length));
  };
  area.onkeydown = (event) => {
    const place = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: length - 1 }[
      event.key
    ];
    if (place === undefined) return;
    event.preventDefault();
    read(place);
  };
  read(resting);

  const range = most > least ? `${figure(least)} – ${figure(most)}` : `always ${figure(most)}`;
  const heading = el(
    "figcaption",
    { title: term?.sentence },
    el("code", {}, metric),
    el("small", {}, `${range} ${term?.unit ?? ""}`),
  );
  return el("figure", { class: "chart" }, heading, area, caption);
}

/** Gather the places that have a value into lines, starting anew wherever `breaks(place)`. */
export function linesOf(values, breaks, pointsAt = (place) => [[place, values[place]]]) {
  const lines = [];
  values.forEach((value, place) => {
    if (Number.isNaN(value)) return;
    if (!lines.length || breaks(place)) lines.push([]);
    lines.at(-1).push(...pointsAt(place));
  });
  return lines;
}

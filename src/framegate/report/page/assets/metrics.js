// The table of a scene's readings: those that need attention first, then family by family.
import { el, swatch } from "./dom.js";

const NEEDS_ATTENTION = "Needs attention";

export function needsAttention(reading) {
  return reading.tone === "fail" || reading.tone === "inconclusive";
}

export function metricsTable({ readings, colours = [] }, terms) {
  const columns = [
    ["before", "Baseline"],
    ["value", "Value"],
    ["change", "Change"],
    ["limit", "Limit"],
    ["verdict", "Verdict"],
  ].filter(([field]) => readings.some((reading) => reading[field]));
  const groupOf = (reading) =>
    needsAttention(reading) ? NEEDS_ATTENTION : (terms[reading.metric]?.family ?? "Other");
  const families = Object.values(terms).map((term) => term.family);
  const groups = [...new Set([NEEDS_ATTENTION, ...families, "Other"])].filter((group) =>
    readings.some((reading) => groupOf(reading) === group),
  );
  const head = el(
    "tr",
    {},
    [["", "Metric"], ...columns].map(([field, title]) =>
      el("th", { scope: "col", class: field }, title),
    ),
  );
  const body = (group) =>
    el(
      "tbody",
      {},
      el(
        "tr",
        { class: "family" },
        el("th", { scope: "rowgroup", colspan: columns.length + 1 }, group),
      ),
      readings
        .filter((reading) => groupOf(reading) === group)
        .map((reading) => readingRow(reading, terms[reading.metric], columns)),
    );
  const table = el("table", { class: "metrics" }, el("thead", {}, head), groups.map(body));
  return el("div", {}, table, colours.length > 0 && offPalette(colours));
}

function readingRow(reading, term, columns) {
  const about = [term?.unit, term?.optimum].filter(Boolean).map((fact) => ` · ${fact}`);
  const heading = el(
    "th",
    { scope: "row" },
    term?.sentence,
    el("small", {}, el("code", {}, reading.metric), about),
    reading.detail && el("small", { class: "why" }, reading.detail),
  );
  const cell = ([field, title]) => {
    const said = reading[field];
    const content =
      field === "verdict" && said ? el("span", { class: `badge ${reading.tone}` }, said) : said;
    return el("td", { class: field, "data-title": title }, content);
  };
  return el("tr", {}, heading, columns.map(cell));
}

function offPalette(colours) {
  const item = ([hex, known]) => el("li", {}, swatch(hex), el("code", {}, hex), ` ${known}`);
  return [
    el("h4", {}, "Commonest colours off the palette"),
    el("ul", { class: "colours" }, colours.map(item)),
  ];
}

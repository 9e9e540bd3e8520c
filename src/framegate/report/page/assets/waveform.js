// A sound's level along the timeline, one row for each channel.
import { el, percent, svg, unpacked } from "./dom.js";

const rowsHeight = (side) => `${Math.min(20 + 20 * Math.max(side.peaks.length, 1), 140)}px`;

/**
 * Return a label and a lane for each side of `sound`, on one scale, so that a gain shows.
 * The lanes span `duration` seconds.
 */
export function waveforms(sound, duration) {
  const channels = sound.sides.map((side) => side.peaks.map((peaks) => unpacked(peaks)));
  const loudest = Math.max(1, ...channels.flat().map((peaks) => Math.max(...peaks)));
  const between = (from, to) => ({
    left: percent(from / duration),
    width: percent((to - from) / duration),
  });
  return sound.sides.map((side, place) => {
    const style = { height: rowsHeight(side) };
    const drawing = channels[place].length
      ? svg(
          "svg",
          {
            viewBox: `0 0 1 ${channels[place].length}`,
            preserveAspectRatio: "none",
            style: between(0, sound.seconds),
          },
          channels[place].map((peaks, row) =>
            svg("path", { d: envelopePath(peaks, row, loudest) }),
          ),
        )
      : el("span", {}, "No sound");
    const marks = sound.faults.flatMap(({ seconds }) =>
      seconds ? el("i", { style: between(...seconds) }) : [],
    );
    const name = `${side.label}: ${channels[place].length ? "waveform" : "no sound"}`;
    return {
      label: el("span", { "aria-hidden": true, title: side.label, style }, side.label),
      lane: el(
        "div",
        { class: "wave fail", role: "img", "aria-label": name, style },
        drawing,
        marks,
      ),
    };
  });
}

function envelopePath(peaks, row, loudest) {
  const edge = (sign) =>
    [...peaks].flatMap((peak, column) => {
      const y = (row + 0.5 + sign * (0.01 + (0.45 * peak) / loudest)).toFixed(3);
      return [column, column + 1].map((x) => `${(x / peaks.length).toFixed(5)} ${y}`);
    });
  return `M${[...edge(-1), ...edge(1).reverse()].join("L")}Z`;
}

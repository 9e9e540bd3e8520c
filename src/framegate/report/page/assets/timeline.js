// A scene's frames from left to right: its differences, and what changed, is faulty or is pinned.
import { button, clamp, el, frameName, percent, press } from "./dom.js";
import { waveforms } from "./waveform.js";

/**
 * Return the timeline's `node`, and `mark(frame, difference)`, which shows where the viewer is.
 * `seek(frame)` and `visit(difference)` hear what the reader chose.
 */
export function timeline(details, differences, seek, visit) {
  const { tracks = [], sounds = [], n_frames: length, fps } = details;
  const extent = (first, last) => ({
    left: percent(first / length),
    width: percent((last - first + 1) / length),
  });
  const playhead = el("i", { class: "playhead", hidden: "" });
  const pointed = el("span");
  const frameAt = (event) => {
    const { left, width } = lanes.getBoundingClientRect();
    return clamp(Math.floor(((event.clientX - left) / width) * length), 0, length - 1);
  };
  const lane = ({ label, tone, spans, frames }) =>
    el(
      "div",
      { class: `lane ${tone}`, role: "img", "aria-label": `${label}: ${frames}` },
      spans.map((span) => el("i", { style: extent(...span) })),
    );
  const listeners = {
    onclick: (event) => seek(frameAt(event)),
    onpointermove: (event) => (pointed.textContent = frameName(frameAt(event), fps)),
    onpointerleave: () => (pointed.textContent = ""),
  };
  const named = differences.map(({ text, frames: [first, last] }) =>
    lane({ label: text, tone: "named", spans: [[first, last]], frames: `${first}-${last}` }),
  );
  const waves = sounds.flatMap((sound) => waveforms(sound, length / fps));
  const lanes = el(
    "div",
    { class: "lanes", ...listeners },
    named,
    tracks.map(lane),
    waves.map((wave) => wave.lane),
    playhead,
  );
  const choices = differences.map((difference, place) => {
    const choice = button(`${place + 1} ${difference.kind.replace("_", " ")}`, () =>
      visit(difference),
    );
    choice.title = difference.text;
    return choice;
  });
  const labels = el(
    "div",
    { class: "labels" },
    choices,
    tracks.map(({ label }) => el("span", { "aria-hidden": true }, label)),
    waves.map((wave) => wave.label),
  );
  const axis = el(
    "div",
    { class: "axis" },
    el("span", {}, "0"),
    pointed,
    el("span", {}, frameName(length - 1, fps)),
  );
  return {
    node: el(
      "div",
      { class: "timeline", role: "group", "aria-label": "Timeline" },
      labels,
      lanes,
      axis,
    ),
    mark(frame, difference) {
      const chosen = differences.indexOf(difference);
      press(choices, chosen);
      choices.forEach((choice, place) => {
        choice.dataset.key = place === (chosen + 1) % choices.length ? "n" : "";
      });
      playhead.hidden = false;
      playhead.style.left = percent((frame + 0.5) / length);
    },
  };
}

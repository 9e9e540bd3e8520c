// A scene's frames from left to right, with those that changed, are faulty or are pinned.
import { clamp, el, frameName, percent } from "./dom.js";

/** Return the timeline's `node`, and `mark(frame)`, which moves its playhead. */
export function timeline({ tracks, n_frames: length, fps }, seek) {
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
  const lanes = el("div", { class: "lanes", ...listeners }, tracks.map(lane), playhead);
  const labels = el(
    "div",
    { class: "labels", "aria-hidden": true },
    tracks.map(({ label }) => el("span", {}, label)),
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
    mark(frame) {
      playhead.hidden = false;
      playhead.style.left = percent((frame + 0.5) / length);
    },
  };
}

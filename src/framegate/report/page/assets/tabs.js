// Tabs whose panels are built when first chosen.
import { el } from "./dom.js";

/** `pages` are `{title, build}`. Returns the `node` and `choose(page)`. */
export function tabs(id, pages) {
  const built = new Set();
  const panels = pages.map((_, place) =>
    el("div", {
      role: "tabpanel",
      id: `${id}-panel-${place}`,
      "aria-labelledby": `${id}-tab-${place}`,
    }),
  );
  const handles = pages.map((page, place) => {
    const links = { id: `${id}-tab-${place}`, "aria-controls": panels[place].id };
    return el(
      "button",
      { type: "button", role: "tab", ...links, onclick: () => choose(page) },
      page.title,
    );
  });

  function choose(chosen) {
    pages.forEach((page, place) => {
      panels[place].hidden = page !== chosen;
      handles[place].setAttribute("aria-selected", page === chosen);
      handles[place].tabIndex = page === chosen ? 0 : -1;
    });
    if (!built.has(chosen)) panels[pages.indexOf(chosen)].append(chosen.build());
    built.add(chosen);
  }

  function onkeydown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const next = handles.at((handles.indexOf(event.target) + by) % handles.length);
    next.focus();
    next.click();
  }

  return {
    node: el("div", { class: "tabs" }, el("div", { role: "tablist", onkeydown }, handles), panels),
    choose,
  };
}

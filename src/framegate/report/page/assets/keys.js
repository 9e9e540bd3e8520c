// Single-key shortcuts. Most click the button that carries the key in the current scene.
import { clamp } from "./dom.js";

const UNDER_BAR = 100;

function isOnScreen(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > UNDER_BAR && top < innerHeight;
}

/** The scene that has the focus, or else the first one on screen. */
function currentScene(cards) {
  const visible = cards.filter(isOnScreen);
  return visible.find((card) => card.contains(document.activeElement)) ?? visible[0];
}

function goToScene(cards, by) {
  const current = currentScene(cards);
  const step = current?.contains(document.activeElement) ? by : 0;
  const card = cards[clamp(cards.indexOf(current) + step, 0, cards.length - 1)];
  card?.querySelector("summary").focus({ preventScroll: true });
  card?.scrollIntoView();
}

export function listenForKeys(allCards) {
  document.addEventListener("keydown", (event) => {
    const typedSign = event.getModifierState("AltGraph");
    if ((event.ctrlKey || event.metaKey || event.altKey) && !typedSign) return;
    if (event.target.closest("input[type=search], dialog[open]")) return;
    const cards = allCards.filter((card) => !card.hidden);
    const key = event.key === "=" ? "+" : event.key;
    const controls = [...(currentScene(cards)?.querySelectorAll("[data-key]") ?? [])];
    const control = controls.find((each) => each.dataset.key === key && each.checkVisibility());
    const action = {
      j: () => goToScene(cards, 1),
      k: () => goToScene(cards, -1),
      t: () => document.getElementById("theme").click(),
      "?": () => document.getElementById("show-keys").click(),
      "/": () => document.getElementById("filter").focus(),
    }[key];
    if (!action && !control) return;
    event.preventDefault();
    if (action) action();
    else control.click();
  });
}

// Bringing the static page to life.
import { offerToCopy } from "./command.js";
import { listenForKeys } from "./keys.js";
import { fillWhenSeen } from "./scene.js";

function offerThemes(toggle) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const reflect = () => (toggle.ariaPressed = isDark());
  toggle.onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    reflect();
  };
  system.onchange = reflect;
  reflect();
  toggle.hidden = false;
}

function offerFilter(input, cards) {
  input.oninput = () => {
    const wanted = input.value.trim().toLowerCase();
    const differs = (name) => !name.textContent.toLowerCase().includes(wanted);
    for (const card of cards) card.hidden = differs(card.querySelector("h3"));
    for (const trials of document.querySelectorAll(".trials")) {
      for (const item of trials.querySelectorAll("li")) item.hidden = differs(item.firstChild);
      trials.hidden = !trials.querySelector("li:not([hidden])");
    }
    document.getElementById("no-match").textContent = cards.every((card) => card.hidden)
      ? "No scene matches."
      : "";
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter") input.blur();
  };
  input.hidden = cards.length < 2;
}

function offerKeyList(opener) {
  opener.onclick = () => document.getElementById("keys").showModal();
  opener.hidden = false;
}

const sceneCards = [...document.querySelectorAll(".scene")];
sceneCards.forEach(fillWhenSeen);
document.querySelectorAll("#verdict .command").forEach(offerToCopy);
offerThemes(document.getElementById("theme"));
offerFilter(document.getElementById("filter"), sceneCards);
offerKeyList(document.getElementById("show-keys"));
listenForKeys(sceneCards);

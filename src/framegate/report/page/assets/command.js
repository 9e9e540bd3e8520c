// A command to copy.
import { button, el } from "./dom.js";

/** Give `line`, a paragraph that holds a command as code, its lead-in and its button. */
export function offerToCopy(line, lead) {
  const code = line.querySelector("code");
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      copy.textContent = "Copied";
    } catch {
      // A page served over plain HTTP, as CI artifacts can be, has no clipboard.
      getSelection().selectAllChildren(code);
      copy.textContent = "Selected";
    }
    setTimeout(() => (copy.textContent = "Copy"), 2000);
  }, { key: "c" });
  copy.setAttribute("aria-live", "polite");
  line.prepend(el("span", {}, lead));
  line.append(copy);
  return line;
}

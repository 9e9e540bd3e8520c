// A command to copy.
import { button } from "./dom.js";

/** Give `line`, a paragraph that holds a command as code, its button. */
export function offerToCopy(line) {
  const code = line.querySelector("code");
  const copy = button(
    "Copy",
    async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        copy.textContent = "Copied";
      } catch {
        // A page served over plain HTTP, as CI artifacts can be, has no clipboard.
        getSelection().selectAllChildren(code);
        copy.textContent = "Selected";
      }
      setTimeout(() => (copy.textContent = "Copy"), 2000);
    },
    { key: "c" },
  );
  copy.setAttribute("aria-live", "polite");
  line.append(copy);
  return line;
}

// The exam's table gains a column for each scene; a cell opens what was seen there.
import { button, el, embedded } from "./dom.js";

const SIGNS = { pass: "✓", fail: "✕", inconclusive: "?", note: "–" };

export function fillExam(table) {
  const rows = [...table.tBodies[0].rows];
  const trials = rows.map(
    (row) => new Map(Object.entries(embedded(row.id.replace("lever", "trials")))),
  );
  const scenes = [...new Set(trials.flatMap((byScene) => [...byScene.keys()]))];
  table.tHead.rows[0].append(
    ...scenes.map((scene) => el("th", { scope: "col", class: "trial" }, scene)),
  );
  rows.forEach((row, place) => fillLever(row, scenes, trials[place]));
}

function fillLever(row, scenes, trials) {
  const evidence = el("p", { role: "status" });
  const opened = el(
    "tr",
    { class: "evidence", hidden: "" },
    el("td", { colspan: scenes.length + 2 }, evidence),
  );
  const cell = (scene) => {
    const trial = trials.get(scene);
    if (!trial) return el("td");
    const toggle = () => {
      opened.hidden = sign.ariaExpanded === "true";
      for (const other of row.querySelectorAll("button"))
        other.ariaExpanded = other === sign && !opened.hidden;
      evidence.replaceChildren(el("strong", {}, `${scene}: ${trial.outcome}. `), trial.evidence);
    };
    const sign = button(`${SIGNS[trial.tone]} ${trial.families}`.trim(), toggle, {
      name: `${scene}: ${trial.outcome} ${trial.families}`,
    });
    Object.assign(sign, { className: trial.tone, title: trial.outcome, ariaExpanded: false });
    return el("td", { class: "trial" }, sign);
  };
  row.append(...scenes.map(cell));
  row.after(opened);
}

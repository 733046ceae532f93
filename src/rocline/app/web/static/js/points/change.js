// The last paste or removal: what it did, how a paste was read, and the way back.

import { byId, element } from "../dom.js";

const PARTS = {
  tpr: "Sensitivity (TPR)",
  specificity: "Specificity",
  fpr: "FPR (1 − spec.)",
  fnr: "Miss rate (FNR)",
  threshold: "Cutoff",
  "": "Leave out",
};
// Columns that fill the same list.
const RIVALS = { tpr: "fnr", fnr: "tpr", fpr: "specificity", specificity: "fpr" };

const panel = byId("last-change");
const columns = byId("pasted-columns");

export function offerUndo(title, undo) {
  panel.hidden = false;
  byId("change-title").textContent = title;
  closeColumns();
  byId("keep").onclick = () => leave(closeChange);
  byId("undo").onclick = () => leave(closeChange, undo);
}

function leave(...steps) {
  for (const step of steps) step();
  byId("fpr").focus();
}

export const closeChange = () => (panel.hidden = true);
export const closeColumns = () => columns.replaceChildren();

/** Show how a paste was read. `reread({parts, percent})` is called with the user's corrections. */
export function showColumns({ columns: found, parts, percent, remark }, reread) {
  const focused = [...columns.querySelectorAll("select, input")].indexOf(document.activeElement);

  // The column that had the part takes this one's, so that a swap is one step.
  function assign(place, part) {
    const isDisplaced = (other) => other && (other === part || other === RIVALS[part]);
    reread({ percent, parts: parts.map((other, at) => (at === place ? part : isDisplaced(other) ? parts[place] : other)) });
  }

  const row = ({ header, start }, place) =>
    element(
      "label",
      { className: "pasted-column" },
      element("span", {}, header),
      element(
        "select",
        { ariaLabel: header, onchange: ({ target }) => assign(place, target.value) },
        ...Object.entries(PARTS).map(([part, words]) => new Option(words, part, false, part === parts[place])),
      ),
      element("span", { className: "hint" }, start),
    );
  const unit = element("input", { type: "checkbox", checked: percent, onchange: () => reread({ parts, percent: !percent }) });
  columns.replaceChildren(
    element("p", { className: "hint" }, remark),
    ...found.map(row),
    element("label", { className: "check" }, unit, "Bare numbers are in percent"),
  );
  columns.querySelectorAll("select, input")[focused]?.focus();
  panel.scrollIntoView({ block: "nearest" });
}

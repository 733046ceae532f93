// Show the reply for the points view.

import { showFigures, showLegend, showNotes, showTable } from "../blocks.js";
import { drawRoc } from "../curves.js";
import { byId, element } from "../dom.js";
import { Plot } from "../plot.js";
import { announce } from "../status.js";
import { draggableTarget } from "./target.js";

export function pointsResults(onTargetMove) {
  const plot = new Plot(byId("points-plot"));
  const marks = Object.fromEntries(
    ["closest", "best"].map((name) => [name, plot.mark(element("span", { className: `mark ${name}` }))]),
  );
  const showTarget = draggableTarget(plot, onTargetMove);

  return (results, isNewest) => {
    showFigures(byId("points-headline"), results.headline);
    byId("points-reading").textContent = results.reading;
    showNotes(byId("points-notes"), results.notes);
    for (const [name, place] of Object.entries(marks)) place(results[name].at);
    for (const name of ["best", "closest", "target"]) {
      byId(`${name}-where`).textContent = results[name].where;
      showFigures(byId(`${name}-figures`), results[name].figures);
    }
    byId("verdict").textContent = results.target.verdict;
    // An older reply would pull the handle back from where the user has since put it.
    if (isNewest) showTarget(results.target.at, results.lines.find((line) => line.strong));

    drawRoc(plot, results.lines, results.description);
    showLegend(byId("points-legend"), results.lines.length > 1 ? results.lines : []);
    byId("differences-card").hidden = !results.differences;
    if (results.differences) showTable(byId("differences"), "Scenarios", results.differences);
    showTable(byId("trapezoids"), "Trapezoids", results.working.trapezoids);
    showTable(byId("formulas"), "Formulas", results.working.formulas);
    announce(results.description);
  };
}

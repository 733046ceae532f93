// Show the reply for the points view.

import { showNumbers, showLegend, showNotes, showSections } from "../blocks.js";
import { drawRoc } from "../curves.js";
import { byId, element } from "../dom.js";
import { colourVariable } from "../palette.js";
import { Plot } from "../plot.js";
import { announce } from "../status.js";
import { draggableTarget } from "./target.js";

export function pointsResults(onTargetMove) {
  const plot = new Plot(byId("points-plot"));
  const mark = (name) => element("span", { className: `mark ${name}` });
  const corners = [0, 1].map(() => plot.mark(mark("added")));
  const optima = Object.fromEntries(["closest", "cutoff"].map((name) => [name, plot.mark(mark(name))]));
  const showTarget = draggableTarget(plot, onTargetMove);

  return (results, isNewest) => {
    const { marks, lines } = results;
    const focus = lines.find((line) => line.strong);
    byId("points-results").style.setProperty("--focus", `var(${colourVariable(focus.colour)})`);
    byId("points-name").textContent = results.name;
    showNumbers(byId("points-headline"), results.headline);
    byId("points-reading").textContent = results.reading;
    showNotes(byId("points-notes"), results.notes);
    for (const name of ["cutoff", "closest", "target"]) {
      optima[name]?.(marks[name].at);
      byId(`${name}-where`).textContent = marks[name]?.where ?? "";
      showNumbers(byId(`${name}-numbers`), marks[name]?.tiles ?? []);
    }
    byId("verdict").textContent = results.verdict;
    // An older reply would pull the handle back from where the user has since put it.
    if (isNewest) showTarget(marks.target?.at, focus);

    drawRoc(plot, lines, results.description);
    const added = lines.flatMap((line) => line.added);
    corners.forEach((place, end) => place(added.includes(end) && [end, end]));
    showLegend(byId("points-legend"), lines.length > 1 ? lines : []);
    if (added.length) byId("points-legend").append(element("li", {}, mark("added"), "Added corner"));
    byId("comparison").hidden = !results.comparison.length;
    for (const name of ["comparison", "working", "measures"]) showSections(byId(name), results[name]);
    byId("points-command").textContent = results.command;
    announce(results.description);
  };
}

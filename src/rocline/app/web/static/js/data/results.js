// Show the analysis of a table: its curves, tables, groups and downloads.

import { showFigures, showLegend, showNotes, showTable } from "../blocks.js";
import { drawRoc } from "../curves.js";
import { byId, element } from "../dom.js";
import { Plot } from "../plot.js";
import { announce } from "../status.js";
import { drawForest } from "./forest.js";

const plot = new Plot(byId("data-plot"));
let forests = [];

export function showResults(results) {
  drawRoc(plot, results.lines, results.description);
  showLegend(byId("data-legend"), results.lines.filter(({ faint }) => !faint));
  byId("data-caption").textContent = results.caption;
  showFigures(byId("data-headline"), results.headline);
  showFigures(byId("data-figures"), results.figures);
  byId("data-reading").textContent = results.reading;
  byId("data-account").textContent = results.account;
  showNotes(byId("data-notes"), results.notes);

  byId("data-tables").replaceChildren(...results.tables.map(titledTable));
  byId("data-tables").hidden = !results.tables.length;
  showGroups(results.groups);
  byId("data-downloads").replaceChildren(...results.downloads.map(downloadRow));
  byId("command").textContent = results.command;
  announce(results.description);
}

function titledTable(table) {
  const holder = element("div");
  showTable(holder, table.title, table);
  return element("section", { className: "stack tight" }, element("h2", {}, table.title), holder);
}

function showGroups(groups) {
  for (const forest of forests) forest.destroy();
  forests = [];
  byId("group-results").hidden = !groups.length;
  byId("group-results").replaceChildren();
  for (const { forest, table } of groups) {
    const card = titledTable(table);
    card.classList.add("card");
    byId("group-results").append(card);
    if (!forest) continue;
    const holder = element("div", { className: "plot" });
    card.firstChild.after(holder);
    forests.push(new Plot(holder));
    drawForest(forests.at(-1), holder, forest);
  }
}

function downloadRow({ title, files }) {
  const button = ({ file, kind }) => {
    const node = element("button", { type: "button", ariaLabel: `${title} as ${kind}` }, kind);
    node.dataset.file = file;
    return node;
  };
  return element("div", { className: "stack tight" }, element("h3", {}, title), element("div", { className: "row" }, ...files.map(button)));
}

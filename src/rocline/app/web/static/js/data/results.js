// Show the study of a table: whatever its features give.

import { showNumbers, showNotes, showSections } from "../blocks.js";
import { byId, element } from "../dom.js";
import { announce } from "../status.js";
import { downloadButtons } from "./figures.js";

export function showResults({ answers, headlines, account, notes, sections, downloads }) {
  showNotes(byId("data-answers"), answers);
  showNumbers(byId("data-headline"), headlines);
  byId("data-account").textContent = account;
  showNotes(byId("data-notes"), notes);
  showSections(byId("data-tables"), sections);
  const offer = (each) => element("div", { className: "stack tight" }, element("h3", {}, each.title), downloadButtons(each));
  byId("data-downloads").replaceChildren(...downloads.map(offer));
  if (!byId("cutoff").contains(document.activeElement)) {
    announce(headlines.slice(0, 1).map((first) => Object.values(first).join(" ")).join());
  }
}

// Show the numbers, tables, notes and legends that Python has written.

import { element } from "./dom.js";
import { colourVariable, dashesOf } from "./palette.js";

export function showNumbers(list, numbers) {
  const entry = ({ label, value, detail }) =>
    element(
      "div",
      {},
      element("dt", {}, label),
      element("dd", { className: "value" }, value),
      detail && element("dd", { className: "hint" }, detail),
    );
  list.replaceChildren(...numbers.map(entry));
}

export function showNotes(list, notes) {
  list.replaceChildren(...notes.map((note) => element("li", {}, note)));
}

export function swatch(colour, dashed) {
  const node = element("span", { className: "swatch" });
  let end = 0;
  const stop = (length, place) => `${place % 2 ? "transparent" : "var(--colour)"} 0 ${(end += 2 * length)}px`;
  const stops = dashesOf(colour, dashed || undefined).map(stop);
  node.style.setProperty("--colour", `var(${colourVariable(colour)})`);
  if (stops.length) node.style.background = `repeating-linear-gradient(to right, ${stops})`;
  return node;
}

export function showLegend(list, lines) {
  const entry = ({ name, colour, dashed }) => element("li", {}, swatch(colour, dashed), name);
  list.replaceChildren(...lines.filter((line) => line.name).map(entry));
}

/** The first `words` columns hold text, and the others numbers. */
export function showTable(holder, title, { head, rows, colours, note, words = 1 }) {
  const cell = (tag, scope, place, ...content) =>
    element(tag, { scope, className: place < words ? "words" : "" }, ...content);
  const row = ([name, ...cells], index) =>
    element(
      "tr",
      {},
      cell("th", "row", 0, colours?.[index] != null && swatch(colours[index]), name),
      ...cells.map((text, place) => cell("td", "", place + 1, text)),
    );
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head.map((text, place) => cell("th", "col", place, text)))),
    element("tbody", {}, ...rows.map(row)),
  );
  holder.replaceChildren(scrolling(table, title), element("p", { className: "hint" }, note));
}

/** Each of a result's sections, under its title. */
export function showSections(holder, sections) {
  const titled = (section) => {
    const body = element("div");
    showTable(body, section.title, section);
    return element("section", { className: "stack tight" }, element("h3", {}, section.title), body);
  };
  holder.replaceChildren(...sections.map(titled));
}

/** A frame in which a wide or long table scrolls, by keyboard too. */
export function scrolling(table, title) {
  return element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: title }, table);
}

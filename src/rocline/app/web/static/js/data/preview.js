// The first rows of the table, with the columns in use marked.

import { scrolling } from "../blocks.js";
import { byId, element } from "../dom.js";

/** The title of the option that names each column. */
function rolesOf(choices, declarations) {
  const named = declarations.filter(({ kind, name }) => kind === "column" && name !== "lower");
  return new Map(named.flatMap(({ name, title }) => (choices[name] ?? []).map((column) => [column, title])));
}

export function showPreview({ columns, rows, size }, choices, declarations) {
  const roles = rolesOf(choices, declarations);
  const cell = (tag, { name, numeric }, ...content) =>
    element(tag, { className: `${roles.has(name) ? "used" : ""} ${numeric ? "" : "words"}` }, ...content);
  const heading = (column) =>
    cell("th", column, element("span", { className: "role" }, roles.get(column.name)), column.name);
  const row = (cells) => element("tr", {}, ...cells.map((text, place) => cell("td", columns[place], text)));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...columns.map(heading))),
    element("tbody", {}, ...rows.map(row)),
  );
  const scrolled = byId("preview").firstChild?.scrollLeft ?? 0;
  byId("preview").replaceChildren(scrolling(table, "First rows of the table"));
  byId("preview").firstChild.scrollLeft = scrolled;
  byId("preview-size").textContent = size;
}

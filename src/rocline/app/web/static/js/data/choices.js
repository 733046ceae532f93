// The form that says what each column of the table is.

import { byId, element } from "../dom.js";

const COLUMN_MENUS = ["label", "positives", "negatives", "total", "weight", "frequency", "cluster"];
const EVERY_CLASS = "every";

const form = byId("choices");
const fields = form.elements;
let columns = [];

const column = (name) => columns.find((each) => each.name === name);
const ticked = (list) => [...byId(list).querySelectorAll("input:checked")];
const isMulticlass = () => fields.shape.value === "cases" && fields.positive.value === EVERY_CLASS;

/** Lay the form out for a new table, filled with Python's suggestions. */
export function fillChoices(table) {
  const { suggested } = table;
  columns = table.columns;
  form.reset();
  fields.sheet.replaceChildren(...table.sheets.map((name) => new Option(name, name)));
  fields.sheet.value = suggested.sheet;
  fields.sheet.parentElement.hidden = table.sheets.length < 2;
  fields.shape.value = suggested.shape;
  for (const menu of COLUMN_MENUS) {
    const nothing = new Option(fields[menu].closest("details") ? "None" : "Choose a column", "");
    fields[menu].replaceChildren(nothing, ...columns.map(({ name }) => new Option(name, name)));
    fields[menu].value = suggested[menu] ?? "";
  }
  byId("scores").replaceChildren(...columns.map(({ name }) => pick(name, suggested.scores)));
  byId("groups").replaceChildren(...columns.map(({ name }) => pick(name, suggested.by)));
  fillClasses(suggested.multiclass, suggested.positive);
  arrange(suggested.lower);
}

function pick(name, chosen) {
  const box = element("input", { type: "checkbox", value: name, checked: chosen.includes(name) });
  return element("li", {}, element("label", { className: "check", title: name }, box, element("span", {}, name)));
}

// Options are told apart by place, since a class can have any name.
function fillClasses(multiclass, suggested) {
  const { classes = [], positive = null } = column(fields.label.value) ?? {};
  const options = classes.map((name, place) => new Option(name, place, false, name === (suggested ?? positive)));
  if (classes.length > 2) {
    options.unshift(new Option("Each class in turn", EVERY_CLASS, false, multiclass));
  }
  fields.positive.replaceChildren(new Option("Choose a class", ""), ...options);
}

/** Show only the controls that the other choices leave meaningful. */
function arrange(lower = []) {
  const shape = fields.shape.value;
  for (const part of form.querySelectorAll("[data-shape]")) part.hidden = part.dataset.shape !== shape;
  const taken = (shape === "cases" ? ["label"] : ["positives", "negatives", "total"]).map((menu) => fields[menu].value);
  const offer = (item, isOffered) => {
    const box = item.querySelector("input");
    box.checked &&= !taken.includes(box.value);
    item.hidden = taken.includes(box.value) || !(isOffered || box.checked);
    return box;
  };
  columns.forEach(({ name, can_score, can_group }, place) => {
    offer(byId("groups").children[place], can_group);
    const item = byId("scores").children[place];
    const kind = offer(item, can_score).checked && (isMulticlass() ? `class of ${taken}` : "direction");
    const menu = item.querySelector("select");
    if (menu?.dataset.kind === kind) return;
    menu?.remove();
    if (!kind) return;
    item.append(isMulticlass() ? classMenu(name) : directionMenu(name, lower.includes(name)));
    item.lastChild.dataset.kind = kind;
  });
  byId("groups").parentElement.hidden ||= isMulticlass() || !byId("groups").querySelector("li:not([hidden])");
  byId("scores-hint").textContent = isMulticlass() ? "one for each class" : "and which end is positive";
  fields.order.parentElement.hidden = ticked("scores").every(({ value }) => column(value).numeric);
}

const directionMenu = (name, isLower) =>
  element(
    "select",
    { ariaLabel: `Direction of ${name}` },
    new Option("higher", "higher"),
    new Option("lower", "lower", false, isLower),
  );

const classMenu = (name) =>
  element(
    "select",
    { ariaLabel: `Class that ${name} scores` },
    new Option("by name", ""),
    ...column(fields.label.value).classes.map((each) => new Option(each, each)),
  );

export function readChoices() {
  const shown = (name) => (fields[name].closest(".field").hidden ? "" : fields[name].value);
  const scores = ticked("scores");
  const menuOf = (box) => box.closest("li").querySelector("select").value;
  const multiclass = isMulticlass();
  const plain = [...COLUMN_MENUS, "sheet", "shape", "order", "period", "decimal", "level"];
  return {
    ...Object.fromEntries(plain.map((name) => [name, shown(name)])),
    positive: multiclass || !shown("positive") ? "" : fields.positive.selectedOptions[0].textContent,
    multiclass,
    ask_positive: fields.positive.length > 1 && !fields.positive.value,
    scores: scores.map(({ value }) => value),
    lower: multiclass ? [] : scores.filter((box) => menuOf(box) === "lower").map(({ value }) => value),
    classes: multiclass ? scores.map(menuOf) : [],
    by: byId("groups").parentElement.hidden ? [] : ticked("groups").map(({ value }) => value),
  };
}

export function watchChoices(onChange, onSheet) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    if (target === fields.sheet) return onSheet(target.value);
    if (target === fields.label) fillClasses(true);
    arrange();
    onChange();
  });
}

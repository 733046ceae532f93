// The form that says what each column of the table is.

import { byId, element } from "../dom.js";
import { checkItem, fillOptions, readOptions, revealOption, ticked, withdrawOption } from "./options.js";

// These options have a control of their own here; the rest are built alike.
const OWN_CONTROLS = ["sheet", "label", "scores", "lower", "order", "by", "multiclass", "classes"];
// So have these, once there is a label with classes or a score to go with. Until then they are like the rest.
const WITH_A_COLUMN = ["positive", "negative", "direction"];
// Where an option's control does not go by its name.
const CONTROL_OF = { direction: "scores", lower: "scores", classes: "scores", multiclass: "positive", negative: "positive", prevalence: "prevalence-slider" };
const [EVERY_CLASS, SOME_CLASSES] = ["every", "some"];

const form = byId("choices");
const [sheet, label, positive, roles, scores, order, groups] = ["sheet", "label", "positive", "negative", "scores", "order", "by"].map(byId);
export let declarations = [];
let columns = [];
let unneeded = []; // the options that have no part in this kind of analysis

const column = (name) => columns.find((each) => each.name === name);
const classes = () => column(label.value)?.classes ?? [];
const isMulticlass = () => positive.value === EVERY_CLASS;
const menuOf = (box) => box.closest("li").querySelector("select");

function menu(ariaLabel, options, chosen) {
  const option = ([text, value]) => new Option(text, value, false, value === chosen);
  return element("select", { ariaLabel }, ...options.map(option));
}

export function declareOptions(all) {
  declarations = all;
}

/** The choices that say how the file is read, and so hold whatever its columns are. */
export const readingOnly = (choices) =>
  Object.fromEntries(declarations.filter(({ name, reads }) => reads && name in choices).map(({ name }) => [name, choices[name]]));

/** Lay the form out for a table. One that could not be read has only its sheets and reading options. */
export function fillChoices(table, values) {
  const { sheets = [] } = table;
  [columns, unneeded] = [table.columns ?? [], []];
  sheet.replaceChildren(...sheets.map((name) => new Option(name, name)));
  sheet.value = values.sheet?.[0] ?? table.sheet ?? "";
  sheet.parentElement.hidden = sheets.length < 2;
  byId("columns").hidden = !columns.length;

  const names = columns.map(({ name }) => name);
  label.replaceChildren(new Option("", ""), ...names.map((name) => new Option(name, name)));
  label.value = values.label?.[0] ?? "";
  // Scores keep the order in which they were named, which gives their colours.
  const listed = (chosen = []) => [...new Set([...chosen, ...names])].map((name) => checkItem(name, chosen.includes(name)));
  scores.replaceChildren(...listed(values.scores));
  groups.replaceChildren(...listed(values.by));
  order.value = (values.order ?? []).join("\n");
  fillClasses(values);
  fillOptions(declarations.filter(({ name, reads }) => !OWN_CONTROLS.includes(name) && (reads || columns.length)), names, values);
  arrange(values);
}

export function showUnneeded(names) {
  unneeded = names;
  arrange();
}

// Two classes are told apart by place, since a class can have any name.
function fillClasses({ multiclass, positive: chosen = [], negative = [] }) {
  const all = classes();
  const [likely = column(label.value)?.positive] = chosen;
  const options =
    all.length > 2
      ? [new Option("Each class in turn", EVERY_CLASS, false, multiclass), new Option("Some against others", SOME_CLASSES, false, chosen.length > 0)]
      : all.map((name, place) => new Option(name, place, false, name === likely));
  positive.replaceChildren(new Option("Choose", ""), ...options);
  const parts = [["left out", ""], ["positive", "positive"], ["negative", "negative"]];
  const part = (name) => (chosen.includes(name) ? "positive" : negative.includes(name) ? "negative" : "");
  const item = (name) => element("li", {}, element("span", {}, name), menu(`Part of class ${name}`, parts, part(name)));
  roles.replaceChildren(...(all.length > 2 ? all.map(item) : []));
}

/** Show only the controls that the other choices leave meaningful. */
function arrange({ lower = [], direction = [], classes: ofScores = [] } = {}) {
  label.options[0].text = unneeded.includes("label") ? "Not needed here" : "Choose a column";
  for (const name of ["positive", "negative"]) withdrawOption(name, classes().length > 0);
  positive.parentElement.hidden = !classes().length;
  roles.hidden = positive.value !== SOME_CLASSES;
  const offer = (item, can) => {
    const box = item.querySelector("input");
    box.checked &&= box.value !== label.value;
    item.hidden = box.value === label.value || !(column(box.value)?.[can] || box.checked);
    return box;
  };
  [...scores.children].forEach((item, place) => {
    const box = offer(item, "can_score");
    const kind = box.checked && (isMulticlass() ? `class of ${label.value}` : "direction");
    if (menuOf(box)?.dataset.kind === kind) return;
    menuOf(box)?.remove();
    if (!kind) return;
    item.append(
      isMulticlass()
        ? menu(`Class that ${box.value} scores`, [["by name", ""], ...classes().map((each) => [each, each])], ofScores[place])
        : menu(`Direction of ${box.value}`, [["higher", ""], ["lower", "lower"]], lower.includes(box.value) ? "lower" : direction[0]),
    );
    item.lastChild.dataset.kind = kind;
  });
  const scored = ticked(scores).map(({ value }) => value);
  for (const item of groups.children) {
    const box = offer(item, "can_group");
    item.hidden ||= scored.includes(box.value) && !box.checked;
  }
  withdrawOption("direction", scored.length > 0);
  const isSpare = unneeded.includes("by") && !ticked(groups).length;
  groups.parentElement.hidden = isSpare || isMulticlass() || !groups.querySelector("li:not([hidden])");
  byId("scores-hint").textContent = isMulticlass() ? "one for each class" : "and which end is positive";
  offerOrders(ticked(scores).filter(({ value }) => column(value).has_words));
}

/** Users list grades from either end, so each offer names the end that is taken as risky. */
function offerOrders(rated) {
  order.parentElement.hidden = !rated.length;
  const isLower = (box) => menuOf(box).value === "lower";
  const ends = new Set(rated.map((box) => (isLower(box) ? "first" : "last")));
  byId("order-hint").textContent = ends.size === 1 ? `The ${[...ends]} rating is the most likely to be positive.` : "";
  const offers = rated.flatMap((box, line) => {
    const { as_in_rows: inRows, classes: sorted } = column(box.value);
    const lists = [inRows, sorted.toSorted()].filter((list) => list.length).flatMap((list) => [list, list.toReversed()]);
    return [...new Map(lists.map((list) => [list.join("; "), list]))].map(([text, list], place) => {
      const onclick = () => {
        const lines = order.value.split("\n");
        lines[line] = text;
        order.value = lines.join("\n");
        order.dispatchEvent(new Event("change", { bubbles: true }));
      };
      const words = `${place ? "" : "As in the rows: "}${list.join(", ")} (${list.at(isLower(box) ? 0 : -1)} most likely positive)`;
      return element("button", { type: "button", className: "remedy", onclick }, words);
    });
  });
  byId("orders").replaceChildren(...offers);
  byId("orders").hidden = order.value.split("\n").filter(Boolean).length >= rated.length;
}

function classesAs(part) {
  if (positive.value === SOME_CLASSES) return classes().filter((_, place) => roles.children[place].lastChild.value === part);
  return classes().filter((_, place) => part === "positive" && positive.value === `${place}`);
}

export function readChoices() {
  const boxes = ticked(scores);
  const names = (list) => list.map(({ value }) => value);
  const shown = (node, values) => (node.parentElement.hidden ? [] : values.filter(Boolean));
  return {
    positive: classesAs("positive"),
    negative: classesAs("negative"),
    ...readOptions(),
    sheet: shown(sheet, [sheet.value]),
    label: [label.value].filter(Boolean),
    multiclass: isMulticlass(),
    scores: names(boxes),
    lower: isMulticlass() ? [] : names(boxes.filter((box) => menuOf(box).value)),
    classes: isMulticlass() ? boxes.map((box) => menuOf(box).value).filter(Boolean) : [],
    order: shown(order, order.value.split("\n")),
    by: shown(groups, names(ticked(groups))),
  };
}

export const lacksPositive = () => classes().length > 0 && !isMulticlass() && !classesAs("positive").length;

/** Carry out a remedy: give options these values, empty those that are false, or go to one that is null. */
export function applyRemedy(table, changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value !== null && [...OWN_CONTROLS, ...WITH_A_COLUMN].includes(name)) {
      const ofLabel = name === "label" && { positive: [], negative: [], multiclass: false };
      fillChoices(table, { ...readChoices(), ...ofLabel, [name]: value || undefined });
    }
    const node = revealOption(name, value) ?? byId(CONTROL_OF[name] ?? name);
    node?.closest(".field")?.removeAttribute("hidden");
    (node?.querySelector("li:not([hidden]) input") ?? node)?.focus();
  }
}

/** Calls `onChange` with the option's declaration, if its control is one of those built alike. */
export function watchChoices(onChange) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    if (target.matches("#find-option, #second")) return;
    if (target === label) fillClasses({});
    arrange();
    onChange(declarations.find(({ name }) => target.id === `option-${name}`));
  });
}

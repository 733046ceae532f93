// A control for each declared option that the main form has no place for. It knows none by name.

import { byId, element } from "../dom.js";

let fields = new Map();

export const checkItem = (name, checked) =>
  element(
    "li",
    {},
    element("label", { className: "check" }, element("input", { type: "checkbox", value: name, checked }), element("span", {}, name)),
  );

export const ticked = (list) => [...list.querySelectorAll("input:checked")];

/** A control's `node`, with `get` and `set` for its value: a list of texts, or true. */
function control({ kind, choices, many, pair, default: usual }, columns) {
  if (kind === "switch") {
    const node = element("input", { type: "checkbox" });
    return { node, get: () => node.checked, set: (value) => (node.checked = Boolean(value)) };
  }
  if (kind === "column" && many) {
    const node = element("ul", { className: "picks" });
    // The order of ticking counts, as where each column goes with a score, so it is shown.
    let chosen = [];
    const number = (names) => {
      chosen = names;
      columns.forEach((name, row) => (node.children[row].dataset.place = (names.length > 1 && names.indexOf(name) + 1) || ""));
    };
    node.onchange = ({ target }) => number(target.checked ? [...chosen, target.value] : chosen.filter((name) => name !== target.value));
    const set = (names) => {
      node.replaceChildren(...columns.map((name) => checkItem(name, names.includes(name))));
      number(names);
    };
    return { node, get: () => chosen, set };
  }
  let node = many && kind === "text" ? element("textarea", { rows: 2 }) : element("input", { type: "text" });
  if (kind === "column" || kind === "choice") {
    const names = kind === "column" ? columns : choices.filter((each) => each !== usual);
    node = element("select", {}, new Option(usual ?? (kind === "column" ? "None" : "Default"), ""));
    node.append(...names.map((name) => new Option(name, name)));
  } else {
    node.placeholder = pair ? "two values" : many ? (kind === "text" ? "one on each line" : "one or more") : (usual ?? "");
  }
  const set = (values) => {
    const [first] = values;
    // A message may suggest a value that is no column, such as "none".
    if (first && node.options && ![...node.options].some(({ value }) => value === first)) node.add(new Option(first, first));
    node.value = values.join(node.tagName === "TEXTAREA" ? "\n" : " ");
  };
  return { node, get: () => node.value.split("\n").filter(Boolean), set };
}

function field(declared, columns) {
  const { name, kind, title, help, many } = declared;
  const made = control(declared, columns);
  made.node.id = `option-${name}`;
  made.node.setAttribute("aria-describedby", `${name}-help`);
  const hint = element("p", { id: `${name}-help`, className: "hint" }, help);
  const holder =
    kind === "column" && many
      ? element("fieldset", { className: "field" }, element("legend", {}, title), made.node, hint)
      : kind === "switch"
        ? element("div", { className: "field" }, element("label", { className: "check" }, made.node, title), hint)
        : element("div", { className: "field" }, element("label", { htmlFor: made.node.id }, title), made.node, hint);
  return { ...made, holder, declared, parts: [...holder.children] };
}

const empty = ({ kind }) => (kind === "switch" ? false : []);

export const isSet = (value) => value === true || value?.length > 0;

/** Those that are set stand in sight, so that no guess is hidden; the rest go under their headings. */
export function fillOptions(declarations, columns, values) {
  fields = new Map(declarations.map((declared) => [declared.name, field(declared, columns)]));
  const groups = new Map();
  byId("set-options").replaceChildren();
  for (const [name, { holder, set, declared }] of fields) {
    set(values[name] ?? empty(declared));
    const { heading } = declared;
    if (!groups.has(heading)) groups.set(heading, element("div", { className: "stack" }));
    (isSet(values[name]) ? byId("set-options") : groups.get(heading)).append(holder);
  }
  const folded = ([heading, group]) => element("details", {}, element("summary", {}, heading), group);
  byId("more-options").replaceChildren(...[...groups].filter(([, group]) => group.firstChild).map(folded));
  find("");
}

export const readOptions = () =>
  Object.fromEntries([...fields].map(([name, { get }]) => [name, get()]).filter(([, value]) => isSet(value)));

/** Empty an option's control and take it off the page while another control does its job. */
export function withdrawOption(name, isWithdrawn) {
  const { holder, parts, set, declared } = fields.get(name) ?? {};
  if (!holder || isWithdrawn === !holder.firstChild) return;
  holder.replaceChildren(...(isWithdrawn ? [] : parts));
  if (isWithdrawn) set(empty(declared));
}

/** Bring an option into sight, and give it `value` unless that is null; false empties it. Returns its control. */
export function revealOption(name, value) {
  const found = fields.get(name);
  if (!found?.holder.firstChild) return null;
  if (value !== null) found.set(value === false ? empty(found.declared) : value);
  found.holder.hidden = false;
  byId("set-options").append(found.holder);
  return found.node;
}

function find(text) {
  byId("find-option").value = text;
  const wanted = text.trim().toLowerCase();
  for (const group of byId("more-options").children) {
    const holders = [...group.lastChild.children];
    const holds = (node) => node.textContent.toLowerCase().includes(wanted);
    for (const holder of holders) holder.hidden = !(holds(holder) || holds(group.firstChild));
    group.hidden = holders.every(({ hidden }) => hidden);
    group.open = Boolean(wanted);
  }
}

byId("find-option").oninput = ({ target }) => find(target.value);

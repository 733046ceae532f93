// The points view: its fields, its scenarios and its link.

import { swatch } from "../blocks.js";
import { byId, copy, element } from "../dom.js";
import { offerDownloads } from "../download.js";
import { latest } from "../latest.js";
import { ask, onReturn, post } from "../server.js";
import { setState, showProblems } from "../status.js";
import { closeChange, closeColumns, offerUndo, showColumns } from "./change.js";
import { OWN_FIELDS, SHARED_FIELDS, fromLink, toLink } from "./link.js";
import { pointsResults } from "./results.js";

const MOST_SCENARIOS = 8;
// These are read in the unit of the scenario in hand.
const SHARED_RATES = ["target_fpr", "target_tpr", "prevalence"];
const BLANK = { name: "", fpr: "", tpr: "", cutoffs: "", n_pos: "", n_neg: "", specificity: false, percent: false };

const form = byId("points-form");
const fields = form.elements;
const results = byId("points-results");
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");
const read = (names) =>
  Object.fromEntries(names.map((name) => [name, fields[name][valueKey(fields[name])]]));
const asPercent = (rate) => `${Number((100 * rate).toPrecision(12))}%`;
const inHand = () => state.scenarios[state.active];
const nameOf = ({ name }, place) => name.trim() || `Curve ${place + 1}`;

let state;
let wasPercent;
let edits = 0;
let linkTimer;

const showResults = pointsResults(([fpr, tpr]) => {
  const written = (rate) => (inHand().percent ? asPercent(rate) : String(rate));
  Object.assign(state, { target_fpr: written(fpr), target_tpr: written(tpr) });
  changed();
});

const refresh = latest({
  request: () => ask("points", state),
  show(reply, isNewest) {
    showProblems(form, byId("points-problem"), reply.problems, applyRemedy);
    setState(results, reply.results ? "fresh" : "stale");
    if (reply.results) showResults(reply.results, isNewest);
  },
  refuse(refusal) {
    showProblems(form, byId("points-problem"), [refusal]);
    setState(results, "stale");
  },
  wait: () => setState(results, "busy"),
});

/** Bring the fields, the results and the link into line with `state`. */
function changed() {
  if (wasPercent !== inHand().percent) keepMeanings();
  show();
  byId("link-problem").textContent = "";
  // Browsers refuse to rewrite the address many times a second.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", toLink(state)), 250);
}

function show() {
  const values = { ...state, ...inHand() };
  for (const name of [...OWN_FIELDS, ...SHARED_FIELDS]) {
    const [field, key] = [fields[name], valueKey(fields[name])];
    if (field[key] === values[name]) continue;
    field[key] = values[name];
    if (values[name]) field.closest("details")?.setAttribute("open", "");
  }
  wasPercent = values.percent;
  edits++;
  byId("saving-problem").textContent = "";
  showScenarios();
  refresh();
}

/** The unit has changed, and a bare number must not change with it. */
function keepMeanings() {
  for (const name of SHARED_RATES) {
    const value = Number(state[name].replace(",", ".").trim() || NaN);
    if (wasPercent ? value >= 0 : value <= 1) state[name] = wasPercent ? `${value}%` : asPercent(value);
  }
}

function applyRemedy({ active = state.active, ...changes }) {
  Object.assign(inHand(), changes);
  select(active);
  fields.fpr.focus();
}

function select(place) {
  state.active = place;
  closeColumns();
  changed();
}

function showScenarios() {
  const list = byId("scenario-list");
  const hadFocus = list.contains(document.activeElement);
  const chip = (scenario, place) =>
    element(
      "button",
      { type: "button", ariaPressed: place === state.active, onclick: () => select(place) },
      swatch(place),
      nameOf(scenario, place),
    );
  list.replaceChildren(...state.scenarios.map(chip));
  if (hadFocus) list.children[state.active].focus();
  byId("scenario-name").hidden = state.scenarios.length === 1;
  byId("add-scenario").disabled = state.scenarios.length >= MOST_SCENARIOS;
  byId("fpr-label").textContent = inHand().specificity ? "Specificities" : "False positive rates";
  fields.name.placeholder = nameOf(BLANK, state.active);
}

function insert(scenario, place = state.scenarios.length) {
  if (state.scenarios.length >= MOST_SCENARIOS) {
    byId("link-problem").textContent = `There is no room for ${scenario.name}. Remove a scenario first.`;
    return false;
  }
  state.scenarios.splice(place, 0, scenario);
  select(place);
  return true;
}

/** Add the curve in a table that came as a file. */
export function addCurve(name, { text }) {
  if (insert({ ...BLANK, name })) takeTable({ text, into: "" }, { ...inHand() });
}

// The lists are a start to edit. Cutoffs and numbers of cases belong to their own study.
function addScenario() {
  insert({ ...inHand(), name: "", cutoffs: "", n_pos: "", n_neg: "" });
  fields.name.focus();
}

function removeScenario() {
  const place = state.active;
  const [removed] = state.scenarios.splice(place, 1);
  select(Math.max(place - 1, 0));
  offerUndo(`Removed ${nameOf(removed, place)}`, () => insert(removed, place));
  byId("undo").focus();
}

/** If the text is a table of points, it replaces the lists of the scenario, which was `before`. */
async function takeTable(asked, before) {
  const [scenario, turn] = [inHand(), edits];
  const table = await ask("points/paste", asked).catch(({ message }) => {
    byId("link-problem").textContent = message;
  });
  if (!table || turn !== edits) return;
  const become = (changes) => {
    Object.assign(scenario, before, changes);
    select(state.scenarios.indexOf(scenario));
  };
  become(table.fields);
  offerUndo(table.title, () => become({}));
  showColumns(table, (choices) => takeTable({ ...asked, ...choices }, before));
}

function typed(field, pasted) {
  const before = { ...inHand() };
  Object.assign(inHand(), read(OWN_FIELDS));
  Object.assign(state, read(SHARED_FIELDS));
  // Undoing a paste, or reading it again, would lose this edit.
  if (OWN_FIELDS.includes(field.name)) closeChange();
  changed();
  // A tab cannot be typed, so it came with a table, by drag and drop for instance.
  const text = pasted || (field.value.includes("\t") ? field.value : "");
  if (!field.matches("textarea") || !text.trim().includes("\n")) return;
  const into = { fpr: before.specificity ? "specificity" : "fpr", tpr: "tpr", cutoffs: "threshold" }[field.name];
  takeTable({ text, into, percent: before.percent }, before);
}

function open(example) {
  state = structuredClone(example);
  try {
    state = fromLink(location.hash) ?? state;
  } catch (error) {
    byId("link-problem").textContent = `${error.message} The example is shown instead.`;
  }
  closeChange();
  show();
}

export function startPoints() {
  form.reset();
  const example = { scenarios: [read(OWN_FIELDS)], active: 0, ...read(SHARED_FIELDS) };
  const request = (file) => post("points/file", { ...state, file });
  let pasted = "";
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("paste", ({ clipboardData }) => (pasted = clipboardData.getData("text")));
  form.addEventListener("input", ({ target }) => {
    if (target.name) typed(target, pasted);
    pasted = "";
  });
  byId("add-scenario").onclick = addScenario;
  byId("remove-scenario").onclick = removeScenario;
  byId("copy-link").onclick = ({ target }) =>
    copy(new URL(toLink(state), document.documentElement.dataset.publicUrl || location).href, target);
  byId("copy-numbers").onclick = ({ target }) =>
    request("points.tsv").then(
      async (response) => copy(await response.text(), target),
      ({ message }) => (byId("saving-problem").textContent = message),
    );
  offerDownloads(byId("points-downloads"), byId("saving-problem"), request);
  addEventListener("hashchange", () => open(example));
  onReturn(refresh);
  open(example);
}

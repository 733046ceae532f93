// The points view: its fields, its scenarios and its link.

import { swatch } from "../blocks.js";
import { byId, copy, element } from "../dom.js";
import { offerDownloads } from "../download.js";
import { latest } from "../latest.js";
import { ask, onReturn, post } from "../server.js";
import { setState, showProblems } from "../status.js";
import { fromLink, toLink } from "./link.js";
import { pointsResults } from "./results.js";

const MOST_SCENARIOS = 8;
const OWN_FIELDS = ["name", "fpr", "tpr", "specificity", "percent"];
const SHARED_FIELDS = ["target_fpr", "target_tpr", "prevalence"];

const form = byId("points-form");
const fields = form.elements;
const results = byId("points-results");
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");
const read = (names) =>
  Object.fromEntries(names.map((name) => [name, fields[name][valueKey(fields[name])]]));
const asPercent = (rate) => `${Number((100 * rate).toPrecision(12))}%`;

let state;
let linkTimer;

const showResults = pointsResults(([fpr, tpr]) => {
  const { percent } = state.scenarios[state.active];
  const written = (rate) => (percent ? asPercent(rate) : String(rate));
  fields.target_fpr.value = written(fpr);
  fields.target_tpr.value = written(tpr);
  fieldsChanged();
});

const refresh = latest({
  request: () => ask("points", state),
  show(reply, isNewest) {
    showProblems(form, byId("points-problem"), reply.problems);
    setState(results, reply.results ? "fresh" : "stale");
    if (reply.results) showResults(reply.results, isNewest);
  },
  refuse(refusal) {
    showProblems(form, byId("points-problem"), [refusal]);
    setState(results, "stale");
  },
  wait: () => setState(results, "busy"),
});

function fieldsChanged() {
  const wasPercent = Boolean(state.scenarios[state.active].percent);
  state.scenarios[state.active] = read(OWN_FIELDS);
  Object.assign(state, read(SHARED_FIELDS));
  if (wasPercent !== fields.percent.checked) {
    keepMeanings(wasPercent);
    fill();
  }
  changed();
}

function changed() {
  refresh();
  showScenarios();
  byId("link-problem").textContent = "";
  // Browsers refuse to rewrite the address many times a second.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", toLink(state)), 250);
}

function fill() {
  const values = { ...state, ...state.scenarios[state.active] };
  for (const name of [...OWN_FIELDS, ...SHARED_FIELDS]) fields[name][valueKey(fields[name])] = values[name];
  if (values.specificity || values.percent || values.prevalence) byId("points-options").open = true;
}

/** The shared fields are read in the active scenario's unit, so a bare number must not change hands. */
function keepMeanings(wasPercent) {
  for (const name of SHARED_FIELDS) {
    const value = Number(state[name].replace(",", ".").trim() || NaN);
    if (wasPercent ? value >= 0 : value <= 1) state[name] = wasPercent ? `${value}%` : asPercent(value);
  }
}

function select(place) {
  const { percent } = fields;
  if (percent.checked !== Boolean(state.scenarios[place].percent)) keepMeanings(percent.checked);
  state.active = place;
  fill();
  changed();
}

function showScenarios() {
  const list = byId("scenario-list");
  const hadFocus = list.contains(document.activeElement);
  const chip = ({ name }, place) =>
    element(
      "button",
      { type: "button", ariaPressed: place === state.active, onclick: () => select(place) },
      swatch(place),
      name.trim() || `Curve ${place + 1}`,
    );
  list.replaceChildren(...state.scenarios.map(chip));
  if (hadFocus) list.children[state.active].focus();
  byId("scenario-name").hidden = state.scenarios.length === 1;
  byId("add-scenario").disabled = state.scenarios.length >= MOST_SCENARIOS;
  byId("fpr-label").textContent = fields.specificity.checked ? "Specificities" : "False positive rates";
}

export function addCurve(name, lists) {
  if (state.scenarios.length < MOST_SCENARIOS) select(state.scenarios.push({ ...lists, name }) - 1);
  else byId("link-problem").textContent = `There is no room for ${name}. Remove a scenario first.`;
}

function addScenario() {
  let number = state.scenarios.length + 1;
  while (state.scenarios.some(({ name }) => name === `Curve ${number}`)) number++;
  addCurve(`Curve ${number}`, state.scenarios[state.active]);
  fields.name.focus();
  fields.name.select();
}

function removeScenario() {
  state.scenarios.splice(state.active, 1);
  select(Math.max(state.active - 1, 0));
  byId("scenario-list").children[state.active].focus();
}

/** If pasted text is a table of points, it replaces both lists. */
async function takeColumns(text) {
  const pastedInto = state.scenarios[state.active];
  const columns = await ask("points/columns", { text }).catch(() => null);
  if (!columns || state.scenarios[state.active] !== pastedInto) return;
  Object.assign(pastedInto, columns);
  select(state.active);
}

function open(example) {
  state = structuredClone(example);
  try {
    state = fromLink(location.hash) ?? state;
  } catch (error) {
    byId("link-problem").textContent = `${error.message} The example is shown instead.`;
  }
  fill();
  showScenarios();
  refresh();
}

export function startPoints() {
  form.reset();
  const example = { scenarios: [read(OWN_FIELDS)], active: 0, ...read(SHARED_FIELDS) };
  let pasted = "";
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("paste", ({ clipboardData }) => (pasted = clipboardData.getData("text")));
  form.addEventListener("input", ({ target }) => {
    fieldsChanged();
    // A tab cannot be typed, so it came with a table, by drag and drop for instance.
    const table = pasted || (target.value.includes("\t") ? target.value : "");
    if (target.matches("textarea") && table.trim().includes("\n")) takeColumns(table);
    pasted = "";
  });
  byId("add-scenario").onclick = addScenario;
  byId("remove-scenario").onclick = removeScenario;
  byId("copy-link").onclick = ({ target }) => copy(new URL(toLink(state), document.documentElement.dataset.publicUrl || location).href, target);
  offerDownloads(byId("points-downloads"), byId("points-problem"), (file) => post("points/figure", { ...state, file }));
  addEventListener("hashchange", () => open(example));
  onReturn(refresh);
  open(example);
}

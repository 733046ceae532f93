// The controls that set the threshold and the prevalence.

import { byId } from "../dom.js";

const SETTINGS = ["min_sensitivity", "min_specificity", "cost_fp", "cost_fn", "threshold"];
const PREVALENCES = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 55,
  60, 65, 70, 75, 80, 85, 90, 95, 99,
];

const form = byId("cutoff");
const fields = form.elements;
const slider = byId("threshold-slider");
const prevalenceSlider = byId("prevalence-slider");

// By curve: its `rule`, the slider's `position` and the fields. A rule is a preset's name, "slider"
// or "typed"; a curve without one follows the options of the form.
let rules = new Map();
let curve = "";
let untouchedPreset = ""; // the one that those options amount to, if any

const rule = () => rules.get(curve)?.rule ?? "";

export const readCutoffs = () => ({ rules: Object.fromEntries(rules), prevalence: fields.prevalence.value });

function remember(chosen) {
  const settings = Object.fromEntries(SETTINGS.map((name) => [name, fields[name].value]));
  if (chosen) rules.set(curve, { rule: chosen, position: slider.valueAsNumber, ...settings });
  for (const button of form.querySelectorAll("[data-preset]")) button.ariaPressed = button.dataset.preset === (chosen || untouchedPreset);
  for (const setting of form.querySelectorAll("[data-for]")) setting.hidden = setting.dataset.for !== chosen;
}

/** A slider's stop belongs to one set of rows, but the threshold that it stood for can stay. */
export function pinThresholds() {
  for (const settings of rules.values()) if (settings.rule === "slider") settings.rule = "typed";
}

/** Show the controls of another curve, as they were left. */
export function selectCurve(name) {
  pinThresholds();
  curve = name;
  for (const setting of SETTINGS) fields[setting].value = rules.get(name)?.[setting] ?? fields[setting].defaultValue;
  remember(rule());
}

/** Start afresh, or from `cutoffs` that were kept. */
export function resetCutoffs(cutoffs = {}) {
  rules = new Map(Object.entries(cutoffs.rules ?? {}));
  fields.prevalence.value = cutoffs.prevalence ?? "";
  selectCurve(curve);
}

/** Bring the controls that the user is not holding into line with the reply. */
export function showCutoff(point) {
  slider.max = point.last_position;
  if (rule() !== "slider") slider.value = point.position;
  if (rule() !== "typed") fields.threshold.value = point.threshold;
  untouchedPreset = point.untouched_preset;
  remember(rule());
  byId("rule").textContent = `Rule: ${point.rule}.`;
  slider.ariaValueText = point.spoken;
  byId("condition").textContent = point.condition;

  const gaps = PREVALENCES.map((stop) => Math.abs(stop - 100 * point.prevalence));
  prevalenceSlider.value = gaps.indexOf(Math.min(...gaps));
  prevalenceSlider.ariaValueText = point.prevalence_text;
  fields.prevalence.placeholder = point.observed_text;
  byId("observed").ariaPressed = !fields.prevalence.value.trim();
}

export function watchCutoff(onChange) {
  prevalenceSlider.max = PREVALENCES.length - 1;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target === prevalenceSlider) fields.prevalence.value = `${PREVALENCES[target.value]}%`;
    remember(target === slider ? "slider" : target === fields.threshold ? "typed" : rule());
    onChange();
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    if (target.dataset.preset) remember(target.dataset.preset);
    else fields.prevalence.value = "";
    onChange();
  });
}

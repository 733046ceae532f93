// The controls that set the threshold and the prevalence.

import { byId } from "../dom.js";

const SETTINGS = ["min_sensitivity", "min_specificity", "cost_fp", "cost_fn", "threshold", "prevalence"];
const PREVALENCES = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 55,
  60, 65, 70, 75, 80, 85, 90, 95, 99,
];

const form = byId("cutoff");
const fields = form.elements;
const slider = byId("threshold-slider");
const prevalenceSlider = byId("prevalence-slider");

// A preset's name, or "slider" or "typed" for a threshold set by hand.
let rule = "balanced";

export const readCutoff = () => ({
  rule,
  position: slider.valueAsNumber,
  ...Object.fromEntries(SETTINGS.map((name) => [name, fields[name].value])),
});

function setRule(chosen) {
  rule = chosen;
  const preset = isByHand() ? "given" : rule;
  for (const button of form.querySelectorAll("[data-preset]")) button.ariaPressed = button.dataset.preset === rule;
  for (const setting of form.querySelectorAll("[data-for]")) setting.hidden = setting.dataset.for !== preset;
}

const isByHand = () => rule === "slider" || rule === "typed";

/** A threshold set by hand means nothing to another score, but stays if the score does. */
export function leaveCurve(isSameScore) {
  if (isByHand()) setRule(isSameScore ? "typed" : "balanced");
}

export function resetCutoff() {
  form.reset();
  setRule("balanced");
}

/** Bring the controls that the user is not holding into line with the reply. */
export function showCutoff(point) {
  slider.max = point.last_position;
  if (rule !== "slider") slider.value = point.position;
  if (rule !== "typed") fields.threshold.value = point.threshold;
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
    if (target === slider) setRule("slider");
    if (target === fields.threshold) setRule("typed");
    if (target === prevalenceSlider) fields.prevalence.value = `${PREVALENCES[target.value]}%`;
    onChange();
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    if (target.dataset.preset) setRule(target.dataset.preset);
    else fields.prevalence.value = "";
    onChange();
  });
}

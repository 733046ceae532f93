// Say what is wrong with the input, and whether the results still match it.

import { byId, element } from "./dom.js";

const FLAGS = { busy: "Working…", stale: "Out of date: these results are for earlier input" };

/** `state` is "fresh", "busy", "stale" or "empty". Results that never came stay empty. */
export function setState(results, state) {
  if (results.dataset.state === "empty" && state !== "fresh") return;
  results.dataset.state = state;
  results.ariaBusy = state === "busy";
  setText(results.querySelector(":scope > .flag"), FLAGS[state] ?? "");
}

/**
 * Put each problem beside its field within `scope`, or else in the `general` alert.
 * Its remedies are buttons, which call `onRemedy(changes)`.
 */
export function showProblems(scope, general, problems, onRemedy) {
  const unplaced = new Set(problems);
  for (const place of scope.querySelectorAll("[data-problem]")) {
    const problem = problems.find(({ field }) => field === place.dataset.problem);
    const input = scope.querySelector(`[aria-describedby~="${place.id}"]`);
    say(place, problem ? [problem] : [], onRemedy);
    input.ariaInvalid = Boolean(problem);
    if (problem) input.closest("details")?.setAttribute("open", "");
    unplaced.delete(problem);
  }
  say(general, [...unplaced], onRemedy);
}

function say(place, problems, onRemedy) {
  const button = ({ label, changes }) =>
    element("button", { type: "button", className: "remedy", onclick: () => onRemedy(changes) }, label);
  const said = ({ message, remedies = [] }) =>
    element("span", { className: "said" }, message, ...(onRemedy ? remedies.map(button) : []));
  const nodes = problems.filter(({ message }) => message).map(said);
  // As in setText; and a button must stay put while it is being pressed.
  if (place.textContent !== nodes.map((node) => node.textContent).join("")) place.replaceChildren(...nodes);
}

let announcement;

/** Tell a screen reader, once the input has come to rest. */
export function announce(text) {
  clearTimeout(announcement);
  announcement = setTimeout(() => setText(byId("announcer"), text), 600);
}

// Rewriting the same text would have a screen reader repeat it.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

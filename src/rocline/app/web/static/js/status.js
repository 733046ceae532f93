// Say what is wrong with the input, and whether the results still match it.

import { byId } from "./dom.js";

const FLAGS = { busy: "Working…", stale: "Out of date: these results are for earlier input" };

/** `state` is "fresh", "busy", "stale" or "empty". Results that never came stay empty. */
export function setState(results, state) {
  if (results.dataset.state === "empty" && state !== "fresh") return;
  results.dataset.state = state;
  results.ariaBusy = state === "busy";
  setText(results.querySelector(":scope > .flag"), FLAGS[state] ?? "");
}

/** Put each problem beside its field within `scope`, or else in the `general` alert. */
export function showProblems(scope, general, problems) {
  const unplaced = new Set(problems);
  for (const place of scope.querySelectorAll("[data-problem]")) {
    const problem = problems.find(({ field }) => field === place.dataset.problem);
    const input = scope.querySelector(`[aria-describedby~="${place.id}"]`);
    setText(place, problem?.message ?? "");
    input.ariaInvalid = Boolean(problem);
    if (problem) input.closest("details")?.setAttribute("open", "");
    unplaced.delete(problem);
  }
  setText(general, [...unplaced].map(({ message }) => message).join("\n"));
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

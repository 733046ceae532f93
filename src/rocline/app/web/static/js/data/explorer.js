// One operating point, shown at once on both curves, the histograms and the confusion matrix.

import { showNumbers, showNotes } from "../blocks.js";
import { drawCurves, drawRoc } from "../curves.js";
import { byId, element } from "../dom.js";
import { Plot, share } from "../plot.js";
import { announce } from "../status.js";
import { drawHistograms } from "./bars.js";

const [roc, precision, histograms] = ["roc", "pr", "histogram"].map((name) => new Plot(byId(`${name}-plot`)));
const placeOnRoc = follower(roc);
const placeOnPrecision = follower(precision);
const called = element("div", { className: "called" });
histograms.area.append(
  called,
  element("span", { className: "side positives" }, "Positives"),
  element("span", { className: "side negatives" }, "Negatives"),
);

function follower(plot) {
  const moves = [plot.guides(), plot.mark(element("span", { className: "mark current" }))];
  return (point) => moves.forEach((move) => move(point));
}

/** The reply holds `curve` and `precision` only when their charts need drawing again. */
export function showPoint(reply) {
  if (reply.curve) {
    drawRoc(roc, reply.curve.lines, `ROC curve, ${reply.curve.caption}`);
    drawHistograms(histograms, reply.curve.histograms, reply.curve.score);
    byId("roc-caption").textContent = reply.curve.caption;
  }
  if (reply.precision) {
    const { lines, caption } = reply.precision;
    drawCurves(precision, lines, ["Recall (sensitivity)", "Precision (PPV)"], `Precision-recall curve. ${caption}`);
    byId("pr-caption").textContent = caption;
  }
  const { point } = reply;
  placeOnRoc(point.on_roc);
  placeOnPrecision(point.on_precision);
  Object.assign(called.style, { left: share(point.called[0]), right: share(1 - point.called[1]) });
  called.classList.toggle("lower", point.direction === "lower");
  for (const [name, cell] of Object.entries(point.matrix)) {
    byId(name).textContent = cell.count;
    byId(name).parentElement.style.setProperty("--share", cell.share);
  }
  showNumbers(byId("point-numbers"), point.metrics);
  byId("point-remark").textContent = point.remark;
  showNotes(byId("point-notes"), point.notes);
  if (byId("cutoff").contains(document.activeElement)) announce(point.spoken);
}

// The target's handle on the plot: drag it, click the plot, or use the arrow keys.

import { element } from "../dom.js";

const SNAP_PIXELS = 7;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

const onGrid = (rate, steps) => Math.round(Math.min(Math.max(rate, 0), 1) * steps) / steps;

/** Calls `onMove([fpr, tpr])`. Returns a function that shows the target and what it snaps to. */
export function draggableTarget(plot, onMove) {
  const handle = element("button", { type: "button", className: "handle" });
  handle.append(element("span", { className: "mark target" }));
  const placeGuides = plot.guides();
  const placeHandle = plot.mark(handle);
  let current = null;
  let corners = [];
  let grip = null;

  function place(point) {
    current = point;
    placeGuides(point);
    placeHandle(point);
    if (point) handle.ariaLabel = `Target at FPR ${point[0]}, TPR ${point[1]}. Arrow keys move it.`;
  }

  function move(point) {
    place(point);
    onMove(point);
  }

  function pointAt(clientX, clientY) {
    const { left, bottom, width, height } = plot.area.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (bottom - clientY) / height];
    const isNear = ([fpr, tpr]) => Math.hypot(fpr - x, tpr - y) * width < SNAP_PIXELS;
    return corners.find(isNear) ?? [onGrid(x, 200), onGrid(y, 200)];
  }

  handle.addEventListener("pointerdown", (event) => {
    const { left, top, width, height } = handle.getBoundingClientRect();
    grip = [event.clientX - left - width / 2, event.clientY - top - height / 2];
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    if (grip) move(pointAt(event.clientX - grip[0], event.clientY - grip[1]));
  });
  handle.addEventListener("lostpointercapture", () => (grip = null));
  handle.addEventListener("keydown", (event) => {
    const step = event.shiftKey ? 0.05 : 0.01;
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(current.map((rate, axis) => onGrid(rate + arrow[axis] * step, 1e6)));
  });
  plot.area.previousElementSibling.addEventListener("click", ({ clientX, clientY }) => {
    const { left, right, top, bottom } = plot.area.getBoundingClientRect();
    const isInside = clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
    if (isInside) move(pointAt(clientX, clientY));
  });

  return (point, curve) => {
    corners = curve.dots ? curve.x.map((fpr, index) => [fpr, curve.y[index]]) : [];
    if (!grip) place(point);
  };
}

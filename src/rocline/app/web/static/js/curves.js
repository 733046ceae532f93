// Draw curves in the unit square: ROC and precision-recall.

import { dashesOf, paint } from "./palette.js";
import { axis } from "./plot.js";

const CHANCE = { x: [0, 1], y: [0, 1], colour: "soft" };

export function drawRoc(plot, lines, description) {
  const titles = ["False positive rate (1 − specificity)", "True positive rate (sensitivity)"];
  drawCurves(plot, [...lines, CHANCE], titles, description);
}

export function drawCurves(plot, lines, [xTitle, yTitle], description) {
  const rate = (title) => axis(title, { min: 0, max: 1, ticks: { stepSize: 0.2 } });
  plot.draw(description, () => ({
    type: "scatter",
    data: { datasets: lines.map(dataset) },
    scales: { x: rate(xTitle), y: rate(yTitle) },
    tooltip: { label: ({ dataset, raw }) => `${dataset.label} (${raw.x}, ${raw.y})` },
  }));
}

function dataset({ name = "", x, y, colour, strong, faint, shaded, dots, band, stepped, dashed, added = [] }) {
  const width = band ? 0 : colour === "soft" || faint ? 1 : strong ? 2.5 : 1.75;
  const isAdded = (place) => x[place] === y[place] && added.includes(x[place]);
  return {
    label: name,
    data: x.map((value, place) => ({ x: value, y: y[place] })),
    parsing: false,
    showLine: true,
    stepped: stepped && "after",
    clip: false,
    order: strong ? 0 : 1,
    fill: band ? "shape" : Boolean(shaded) && "origin",
    backgroundColor: paint(colour, band ? 0.15 : 0.11),
    borderColor: paint(colour, faint ? 0.35 : 1),
    borderWidth: width,
    borderDash: dashesOf(colour, dashed || undefined).map((length) => length * width),
    borderJoinStyle: "round",
    pointRadius: dots ? x.map((_, place) => (isAdded(place) ? 0 : 3.5)) : 0,
    pointHitRadius: dots ? 8 : 0,
    pointHoverRadius: dots ? 5 : 0,
    pointBorderWidth: 0,
    pointBackgroundColor: paint(colour),
  };
}

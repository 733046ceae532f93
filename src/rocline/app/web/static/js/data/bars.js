// Draw the two score histograms back to back: positives above the axis, negatives below.

import { paint } from "../palette.js";
import { axis } from "../plot.js";

const SHARE = new Intl.NumberFormat("en", { style: "percent", signDisplay: "never", maximumFractionDigits: 1 });

export function drawHistograms(plot, { names, range, positives, negatives, tips }, score) {
  const bars = (data, colour) => ({
    data,
    xAxisID: "bars",
    backgroundColor: paint(colour, 0.8),
    categoryPercentage: 1,
    barPercentage: 0.88,
  });
  plot.draw(`Histograms of ${score} for positive and for negative cases`, () => ({
    type: "bar",
    data: {
      labels: names,
      datasets: [bars(positives, "positive"), bars(negatives.map((share) => -share), "negative")],
    },
    scales: {
      bars: axis(score, { axis: "x", stacked: true, display: !range, grid: { display: false }, ...(range && { afterFit: undefined }) }),
      ...(range && {
        x: axis(score, {
          type: "linear",
          min: range[0],
          max: range[1],
          offset: false,
          grid: { display: false },
          ticks: { includeBounds: false, maxTicksLimit: 7 },
        }),
      }),
      y: axis("Share of class", { stacked: true, ticks: { maxTicksLimit: 7, padding: 3, callback: SHARE.format } }),
    },
    tooltip: { label: ({ dataIndex }) => tips[dataIndex] },
  }));
}

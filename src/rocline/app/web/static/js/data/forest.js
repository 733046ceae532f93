// Draw each group's AUC with its interval: one row a group, or a trend if the groups are dates.

import { paint } from "../palette.js";
import { axis } from "../plot.js";

const ROW_PIXELS = 30;
const LONGEST_NAME = 22;

export function drawForest(plot, holder, { names, auc, low, high, tips, overall, trend }) {
  const at = (place, value) => (trend ? { x: place, y: value } : { x: value, y: place });
  const ends = [-0.5, names.length - 0.5];
  const shortName = (place) =>
    names[place].length > LONGEST_NAME ? `${names[place].slice(0, LONGEST_NAME - 1)}…` : names[place];
  const stroke = (data, colour, style) => ({
    data,
    showLine: true,
    clip: false,
    pointRadius: 0,
    pointHitRadius: 0,
    borderColor: paint(colour),
    backgroundColor: paint(colour),
    ...style,
  });
  holder.style.height = `${trend ? 320 : 90 + ROW_PIXELS * names.length}px`;
  plot.draw("The AUC of each group with its interval. The table has the same figures.", () => {
    const groups = axis("", {
      min: ends[0],
      max: ends[1],
      reverse: !trend,
      afterFit: undefined,
      afterBuildTicks: (scale) => (scale.ticks = names.map((_, value) => ({ value }))),
      ticks: { autoSkip: trend, callback: shortName },
    });
    const values = axis("AUC (dashed: weighted mean)", { ticks: { maxTicksLimit: 7 } });
    const whiskers = names.flatMap((_, place) => [low[place], high[place], null].map((value) => at(place, value)));
    return {
      type: "scatter",
      data: {
        datasets: [
          stroke(auc.map((value, place) => at(place, value)), 0, { showLine: trend, borderWidth: 1.5, pointRadius: 4, pointHitRadius: 8 }),
          stroke(whiskers, 0, { borderWidth: trend ? 1 : 2 }),
          stroke(ends.map((place) => at(place, overall)), "soft", { borderWidth: 1, borderDash: [5, 4] }),
        ],
      },
      scales: trend ? { x: groups, y: values } : { x: values, y: groups },
      tooltip: { label: ({ datasetIndex, dataIndex }) => (datasetIndex ? "" : tips[dataIndex]) },
    };
  });
}

// A Chart.js chart with a layer of marks over its axes. Marks move without a redraw.

import { element } from "./dom.js";
import { onThemeChange, paint } from "./palette.js";

const { Chart } = globalThis;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

// The same on both axes, which keeps a square chart's axes equal.
const AXIS_SIZE = 52;
const MARGIN = 14;

export class Plot {
  #chart;
  #canvas = element("canvas", { role: "img" });
  #configure;
  #stopWatching;
  area = element("div", { className: "area" });

  constructor(holder) {
    holder.append(this.#canvas, this.area);
    this.#stopWatching = onThemeChange(() => this.#configure && this.#render());
  }

  destroy() {
    this.#stopWatching();
    this.#chart?.destroy();
  }

  /** `configure` gives Chart.js's type, data and scales; it runs again when the theme changes. */
  draw(description, configure) {
    this.#canvas.ariaLabel = description;
    this.#configure = configure;
    this.#render();
  }

  #render() {
    const { type, data, scales, tooltip } = this.#configure();
    const options = {
      animation: false,
      maintainAspectRatio: false,
      layout: { autoPadding: false, padding: { top: MARGIN, right: MARGIN } },
      interaction: { mode: "nearest", intersect: true },
      plugins: {
        legend: { display: false },
        tooltip: { enabled: Boolean(tooltip), displayColors: false, callbacks: tooltip },
      },
      scales,
    };
    if (this.#chart) {
      Object.assign(this.#chart, { data, options }).update();
      return;
    }
    const follow = { id: "marks", afterLayout: ({ chartArea }) => this.#cover(chartArea) };
    this.#chart = new Chart(this.#canvas, { type, data, options, plugins: [follow] });
  }

  #cover(axes) {
    for (const side of ["left", "top", "width", "height"]) this.area.style[side] = `${axes[side]}px`;
  }

  /** A function that moves `node` to a point given in shares of the axes, or hides it. */
  mark(node) {
    node.hidden = true;
    this.area.append(node);
    return (point) => {
      node.hidden = !point;
      if (point) Object.assign(node.style, { left: share(point[0]), bottom: share(point[1]) });
    };
  }

  /** Like `mark`, for dashed lines from the point to both axes. */
  guides() {
    const node = element("div", { className: "guides", hidden: true });
    this.area.prepend(node);
    return (point) => {
      node.hidden = !point;
      if (point) Object.assign(node.style, { width: share(point[0]), height: share(point[1]) });
    };
  }
}

export const share = (fraction) => `${100 * fraction}%`;

export function axis(title, { ticks, grid, ...rest } = {}) {
  return {
    title: { display: Boolean(title), text: title, color: paint("soft"), padding: 2 },
    ticks: { color: paint("soft"), maxRotation: 0, padding: 6, ...ticks },
    grid: { color: paint("grid"), drawTicks: false, ...grid },
    border: { color: paint("edge") },
    afterFit: (scale) => (scale[scale.isHorizontal() ? "height" : "width"] = AXIS_SIZE),
    ...rest,
  };
}

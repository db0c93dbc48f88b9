// The live charts, on uPlot, and the small drawings in tables.

import { h, render, svg } from "./dom.js";
import { amount, clock, count, duration } from "./format.js";

const HEIGHT = 150;
const LEAST_SECONDS = 30;
const SPARKLINE_POINTS = 60;

// `least` is the lowest top of the scale, so that an idle pool's chart still has one.
const CHARTS = [
  {
    title: "Connections",
    format: count,
    least: 4,
    steps: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 1e5, 1e6],
    lines: [
      ["inUse", "In use", "accent"],
      ["open", "Open", "quiet"],
      ["waiting", "Waiting", "amber"],
    ],
  },
  {
    title: "Throughput, each second",
    format: amount,
    least: 4,
    lines: [
      ["borrows", "Borrows", "accent"],
      ["timeouts", "Timeouts", "bad"],
    ],
  },
  {
    title: "Mean time of a borrow",
    format: duration,
    least: 1e-4,
    lines: [
      ["hold", "Held", "other"],
      ["wait", "Waited", "amber"],
    ],
  },
];

/** Gives the element, `show(points)` and `destroy()`. */
export function liveCharts() {
  const charts = CHARTS.map(liveChart);
  return {
    element: h(
      "div",
      { class: "charts" },
      charts.map((chart) => chart.element),
    ),
    show: (points) => charts.forEach((chart) => chart.show(points)),
    destroy: () => charts.forEach((chart) => chart.destroy()),
  };
}

function liveChart({ title, format, least, steps, lines }) {
  const swatches = lines.map(([, , tone]) => h("span", { class: `swatch ${tone}` }));
  const values = lines.map(() => h("b", {}));
  const legend = lines.map(([, label], at) => h("span", {}, swatches[at], `${label} `, values[at]));
  // The legend has the figures, for those who cannot see the drawing.
  const frame = h("div", { class: "plot", "aria-hidden": "true" });

  // A canvas cannot read the style sheet, so each drawing looks its colours up.
  const axis = {
    stroke: () => getComputedStyle(frame).color,
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
  };
  const grid = { stroke: () => getComputedStyle(frame).borderTopColor, width: 1 };
  const series = swatches.map((swatch, at) => {
    const stroke = () => getComputedStyle(swatch).color;
    const fill = () => `color-mix(in srgb, ${stroke()} 12%, transparent)`;
    const dash = swatch.matches(".quiet") ? [4, 4] : []; // so that a line under it shows
    return { stroke, dash, fill: at === 0 ? fill : null, width: 1.75, points: { show: false } };
  });

  function showValues({ data, cursor }) {
    const index = cursor.idx ?? data[0].length - 1;
    values.forEach((value, at) => render(value, format(data[at + 1][index])));
  }

  const options = {
    width: 0,
    height: HEIGHT,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false }, sync: { key: "time" } },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - LEAST_SECONDS), last] },
      y: { range: (_, __, most) => [0, Math.max(1.15 * most, least)] },
    },
    axes: [
      { ...axis, grid: { show: false }, size: 26, space: 80, values: (_, at) => at.map(clock) },
      { ...axis, grid, size: 58, space: 26, values: (_, at) => at.map(format) },
    ],
    series: [{}, ...series],
    hooks: { setCursor: [showValues], setData: [showValues] },
  };
  if (steps) options.axes[1].incrs = steps;
  const columnsOf = (points) =>
    ["time", ...lines.map(([name]) => name)].map((name) => points.map((point) => point[name]));
  const plot = new uPlot(options, columnsOf([]), frame);
  const sizer = new ResizeObserver(() =>
    plot.setSize({ width: frame.clientWidth, height: HEIGHT }),
  );
  sizer.observe(frame);

  const caption = h("figcaption", {}, h("h2", {}, title), h("div", { class: "legend" }, legend));
  return {
    element: h("figure", { class: "card chart" }, caption, frame),
    show: (points) => plot.setData(columnsOf(points)),
    destroy() {
      sizer.disconnect();
      plot.destroy();
    },
  };
}

/** The latest borrows each second, from 0 up to their highest. */
export function sparkline(points) {
  const rates = points.slice(-SPARKLINE_POINTS).flatMap(({ borrows }) => borrows ?? []);
  const most = Math.max(...rates, 1);
  const corners = rates.map(
    (rate, at) => `${(140 * at) / Math.max(rates.length - 1, 1)},${22 - (20 * rate) / most}`,
  );
  const line = svg("polyline", { points: corners.join(" ") });
  return svg("svg", { class: "sparkline", viewBox: "0 0 140 24", "aria-hidden": "true" }, line);
}

export function meter(share) {
  const filled = svg("rect", { width: `${100 * Math.min(share, 1)}%`, height: "100%" });
  const tone = share >= 1 ? "amber" : "accent";
  return svg("svg", { class: `meter ${tone}`, "aria-hidden": "true" }, filled);
}

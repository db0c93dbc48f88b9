// All pools: their sum, those that need attention, and the list.

import { liveCharts } from "../charts.js";
import { h, render } from "../dom.js";
import { plural } from "../format.js";
import { overall } from "../history.js";
import { heading, tiles } from "../widgets.js";
import { noticesOf } from "./notices.js";
import { poolList } from "./pool-list.js";

const MOST_NOTICES = 3;

function attention(pools) {
  const troubled = pools.filter((pool) => pool.reason || pool.advice.length > 0);
  const shown = troubled.sort((a, b) => a.ready - b.ready).slice(0, MOST_NOTICES);
  const left = troubled.length - shown.length;
  return [
    shown.map((pool) => noticesOf(pool, { named: true })),
    left > 0 &&
      h("p", { class: "faint" }, `And ${plural(left, "more pool")}; sort the list by state.`),
  ];
}

export function overviewView() {
  const summary = h("span", {});
  const [figures, notices] = [h("div", {}), h("div", { class: "stack" })];
  const charts = liveCharts();
  const list = poolList();
  const create = h("a", { class: "button primary", href: "#/new" }, "New pool");
  const parts = [heading("Pools", summary, create), figures, charts.element, list.element, notices];
  return {
    title: "Pools",
    element: h("div", { class: "stack" }, parts),
    update({ pools, processes }) {
      const where = plural(processes.length, "process", "processes");
      render(summary, `${plural(pools.length, "pool")} in ${where}`);
      render(figures, tiles(pools, overall.at(-1)));
      render(notices, attention(pools));
      charts.show(overall);
      list.show(pools);
    },
    destroy: charts.destroy,
  };
}

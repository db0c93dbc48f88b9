// What one pool is doing: figures, advice, charts, nodes, holders and events.

import { get } from "../api.js";
import { liveCharts } from "../charts.js";
import { h, render } from "../dom.js";
import { count, duration } from "../format.js";
import { pointsOf } from "../history.js";
import { badge, card, table, tiles } from "../widgets.js";
import { nodeActions } from "./actions.js";
import { eventTable } from "./events.js";
import { noticesOf } from "./notices.js";

const MOST_EVENTS = 10;

const counted = (head, name) => ({ head, kind: "number", cell: (item) => count(item[name]) });
const timed = (head, name) => ({ head, kind: "number", cell: (item) => duration(item[name]) });

function nodes(pool) {
  const columns = [
    { head: "Node", cell: ({ address }) => address },
    { head: "State", cell: ({ state }) => badge(state) },
    counted("Open", "size"),
    counted("In use", "in_use"),
    counted("Borrows", "borrows"),
    counted("Failed connects", "connect_failures"),
    { head: "Reason", kind: "prose", cell: ({ reason }) => reason.trim() },
    {
      head: "Actions",
      kind: "number",
      cell: (node) => h("div", { class: "buttons" }, nodeActions(pool, node)),
    },
  ];
  return card("Nodes", table("Nodes", columns, pool.nodes, { keyOf: ({ address }) => address }));
}

function holders(pool) {
  const optional = (head, name) =>
    pool.holders.some((holder) => holder[name]) ? [{ head, cell: (holder) => holder[name] }] : [];
  const columns = [
    { head: "Connection", cell: ({ connection }) => `#${connection}` },
    { head: "Borrowed at", kind: "prose", cell: ({ site }) => h("code", {}, site || "unknown") },
    ...optional("User", "user"),
    ...optional("Node", "node"),
    { head: "Process / thread", cell: ({ pid, thread }) => `${pid} / ${thread}` },
    { head: "Doing", cell: (it) => (it.in_call ? badge("in a call", "accent") : badge("no call")) },
    timed("Held", "held"),
    timed("Unused", "unused"),
  ];
  return card("Holders", table("Holders", columns, pool.holders, { empty: "Nothing is lent." }));
}

export function activityPanel(name) {
  const [above, below] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const charts = liveCharts();
  return {
    element: h("div", { class: "stack" }, above, charts.element, below),
    async show(pool) {
      const events = (await get("events")).events.filter((event) => event.pool === name);
      render(above, tiles([pool], pointsOf(name).at(-1)));
      charts.show(pointsOf(name));
      render(
        below,
        noticesOf(pool, { named: false }),
        pool.nodes.length > 0 && nodes(pool),
        holders(pool),
        card("Recent events", eventTable(events.slice(0, MOST_EVENTS), { named: false })),
      );
    },
    destroy: charts.destroy,
  };
}

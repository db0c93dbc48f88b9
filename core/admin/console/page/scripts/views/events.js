// Recent events, newest first.

import { get } from "../api.js";
import { h, render } from "../dom.js";
import { moment } from "../format.js";
import { badge, heading, poolLink, prose, table } from "../widgets.js";

/** With `named`, there is a column of pools. */
export function eventTable(events, { named }) {
  const columns = [
    { head: "Time", kind: "faint", cell: ({ time }) => moment(time) },
    { head: "Level", cell: ({ level }) => badge(level) },
    ...(named ? [{ head: "Pool", kind: "name", cell: ({ pool }) => poolLink(pool) }] : []),
    { head: "Message", kind: "prose", cell: ({ message }) => prose(message) },
    { head: "Process", kind: "number faint", cell: ({ pid }) => pid },
  ];
  const keyOf = ({ time, pid }) => `${time} ${pid}`;
  return table("Events", columns, events, { empty: "No event to show.", keyOf });
}

export function eventsView() {
  let events = [];
  const body = h("section", { class: "card" });
  const label = "Filter by pool, level or message";
  const filter = h("input", { type: "search", placeholder: "Filter (/)", "aria-label": label });

  function draw() {
    const text = filter.value.trim().toLowerCase();
    const matches = (it) => `${it.level} ${it.pool} ${it.message}`.toLowerCase().includes(text);
    render(body, eventTable(events.filter(matches), { named: true }));
  }

  filter.oninput = draw;
  const title = heading("Events", "The latest of each process, newest first.", filter);
  return {
    title: "Events",
    element: h("div", { class: "stack" }, title, body),
    async update() {
      ({ events } = await get("events"));
      draw();
    },
  };
}

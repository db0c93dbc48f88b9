// The table of pools. Only a page of them is drawn, so that thousands cost no more than that.

import { meter, sparkline } from "../charts.js";
import { h, render } from "../dom.js";
import { amount, count, duration } from "../format.js";
import { pointsOf } from "../history.js";
import { badge, button, poolLink, table } from "../widgets.js";

const PAGE_SIZE = 25;
const byName = new Intl.Collator("en", { numeric: true }).compare;

const latest = (pool, name) => pointsOf(pool.name).at(-1)?.[name];
const load = ({ stats }) => stats.in_use / stats.max_size;

// A program may have dozens of these, which would push its named pools off the first page.
const isUnnamed = ({ kind }) => kind === "implicit";

function figures(head, rank, format) {
  return { head, kind: "number", rank, cell: (pool) => format(rank(pool)) };
}

// A click on a head sorts by its `rank`, highest first. Ties go by name.
const COLUMNS = [
  { head: "Pool", kind: "name", rank: () => 0, cell: ({ name }) => poolLink(name) },
  {
    head: "State",
    rank: (pool) => 4 * !pool.ready + 2 * (pool.state !== "ready") + (pool.advice.length > 0),
    cell: (pool) => [badge(pool.state), " ", pool.advice.length > 0 && badge("advice", "accent")],
  },
  {
    head: "In use",
    rank: load,
    cell(pool) {
      const most = pool.kind !== "implicit" && ` of ${count(pool.stats.max_size)}`;
      return [meter(load(pool)), count(pool.stats.in_use), h("span", { class: "faint" }, most)];
    },
  },
  figures("Idle", ({ stats }) => stats.idle, count),
  figures("Waiting", ({ stats }) => stats.waiting, count),
  figures("Mean wait", (pool) => latest(pool, "wait"), duration),
  figures("Mean hold", (pool) => latest(pool, "hold"), duration),
  figures("Borrows/s", (pool) => latest(pool, "borrows"), amount),
  { head: "Trend", cell: ({ name }) => sparkline(pointsOf(name)) },
];

// These outlast a visit to one of the pools.
const choice = { text: "", order: COLUMNS[0], page: 0 };

function chosenOf(pools) {
  const text = choice.text.trim().toLowerCase();
  const rank = (pool) => choice.order.rank(pool) ?? 0;
  return pools
    .filter(({ name }) => name.toLowerCase().includes(text))
    .sort((a, b) => rank(b) - rank(a) || isUnnamed(a) - isUnnamed(b) || byName(a.name, b.name));
}

/** Gives the element, and `show(pools)`. */
export function poolList() {
  let pools = [];
  const body = h("div", {});
  const filter = h("input", {
    type: "search",
    placeholder: "Filter by name (/)",
    "aria-label": "Filter by name",
    value: choice.text,
    oninput: () => choose({ text: filter.value, page: 0 }),
  });

  function choose(changes) {
    Object.assign(choice, changes);
    draw();
  }

  function sortable(column) {
    const direction = column === COLUMNS[0] ? "ascending" : "descending";
    const head = button(column.head, () => choose({ order: column, page: 0 }));
    return column.rank ? { ...column, head, sorted: column === choice.order && direction } : column;
  }

  function pager(total, first, last) {
    const turn = (label, step, disabled) =>
      button(label, () => choose({ page: choice.page + step }), { disabled });
    const buttons = [turn("Previous", -1, first === 0), turn("Next", 1, last === total)];
    return h(
      "footer",
      { class: "spread" },
      h("span", { class: "faint" }, `${count(first + 1)} to ${count(last)} of ${count(total)}`),
      h("div", { class: "buttons" }, buttons),
    );
  }

  function draw() {
    const chosen = chosenOf(pools);
    choice.page = Math.min(choice.page, Math.max(Math.ceil(chosen.length / PAGE_SIZE) - 1, 0));
    const first = choice.page * PAGE_SIZE;
    const page = chosen.slice(first, first + PAGE_SIZE);
    const empty = pools.length > 0 ? "No pool has such a name." : "No pool is open.";
    render(
      body,
      table("Pools", COLUMNS.map(sortable), page, { empty, keyOf: ({ name }) => name }),
      chosen.length > PAGE_SIZE && pager(chosen.length, first, first + page.length),
    );
  }

  const header = h("header", { class: "spread" }, h("h2", {}, "All pools"), filter);
  return {
    element: h("section", { class: "card" }, header, body),
    show(next) {
      pools = next;
      draw();
    },
  };
}

// Pieces that several views use.

import { h } from "./dom.js";
import { amount, count, duration } from "./format.js";

const TONES = {
  ready: "good",
  up: "good",
  warming: "accent",
  suspended: "warn",
  drained: "warn",
  draining: "warn",
  warning: "warn",
  unreachable: "bad",
  down: "bad",
  error: "bad",
};

export const toneOf = (state) => TONES[state] ?? "quiet";

export const badge = (text, tone = toneOf(text)) => h("span", { class: `badge ${tone}` }, text);

export const poolAddress = (name) => `#/pools/${encodeURIComponent(name)}`;

export const poolLink = (name) => name && h("a", { href: poolAddress(name), title: name }, name);

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const tab = (href, isCurrent, ...label) =>
  h("a", { href, "aria-current": isCurrent && "page" }, label);

export const field = (label, control) => h("label", { class: "field" }, label, control);

/** The library's messages put the names of options between backticks. */
export const prose = (text) =>
  text
    .trim()
    .split(/`(\w+)`/)
    .map((part, at) => (at % 2 ? h("code", {}, part) : part));

export function heading(title, summary, ...tools) {
  const words = [h("h1", { tabindex: -1 }, title), h("p", { class: "faint" }, summary)];
  return h("div", { class: "spread" }, h("div", {}, words), h("div", { class: "buttons" }, tools));
}

export function card(title, ...content) {
  const header = h("header", {}, h("h2", {}, title));
  return h("section", { class: "card", "data-key": title }, header, content);
}

export function notice(tone, title, text, ...tools) {
  const words = h("div", {}, h("h2", {}, title), h("p", {}, prose(text)));
  return h("section", { class: `notice ${tone}` }, words, tools);
}

/**
 * A column has a `head`, a `cell(item)`, and perhaps a `kind`, its class, and `sorted`, its order.
 * `keyOf(item)` keeps each row with its item while the order changes.
 */
export function table(label, columns, items, { empty, keyOf }) {
  if (items.length === 0) return h("p", { class: "empty" }, empty);
  const heads = columns.map(({ head, kind, sorted }) =>
    h("th", { scope: "col", class: kind, "aria-sort": sorted }, head),
  );
  const rows = items.map((item) => {
    const cells = columns.map(({ cell, kind }) => h("td", { class: kind }, cell(item)));
    return h("tr", { "data-key": keyOf?.(item) }, cells);
  });
  const parts = [h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows)];
  return h("div", { class: "scroller" }, h("table", { "aria-label": label }, parts));
}

function tile(label, figure, detail, tone = "") {
  return h(
    "div",
    { class: "card" },
    h("dt", {}, label),
    h("dd", { class: `figure ${tone}` }, figure),
    h("dd", { class: "detail" }, detail),
  );
}

/** The main figures of these pools together. `point` is the latest of their history. */
export function tiles(pools, point = {}) {
  const sum = (name) => pools.reduce((total, { stats }) => total + stats[name], 0);
  const most = pools.some(({ kind }) => kind === "implicit") ? "no" : count(sum("max_size"));
  const [waiting, timeouts] = [sum("waiting"), sum("timeouts")];
  return h(
    "dl",
    { class: "tiles" },
    tile("In use", count(sum("in_use")), `${count(sum("size"))} open, ${most} maximum`),
    tile("Waiting", count(waiting), `${amount(sum("waits"))} have waited`, waiting ? "warn" : ""),
    tile("Borrows a second", amount(point.borrows), `${amount(sum("borrows"))} in all`),
    tile("Mean wait", duration(point.wait), `mean hold ${duration(point.hold)}`),
    tile("Timeouts", amount(timeouts), "since the start", point.timeouts ? "bad" : ""),
    tile("Connects", amount(sum("opened")), `${amount(sum("connect_failures"))} failed`),
  );
}

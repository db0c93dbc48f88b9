// Two-phase commits that recovery could not settle.

import { h, render } from "../dom.js";
import { heading, poolLink, table } from "../widgets.js";

const COLUMNS = [
  { head: "Pool", kind: "name", cell: ({ pool }) => poolLink(pool) },
  { head: "Branch", cell: ({ xid }) => (xid ? h("code", {}, xid) : "Any: it cannot be asked") },
  { head: "Reason", kind: "prose", cell: ({ reason }) => reason.trim() },
];

export function transactionsView() {
  const title = "Transactions in doubt";
  const summary = "What the latest pass of recovery left. A prepared branch keeps its locks.";
  const body = h("section", { class: "card" });
  return {
    title,
    element: h("div", { class: "stack" }, heading(title, summary), body),
    update({ in_doubt: doubts }) {
      render(body, table(title, COLUMNS, doubts, { empty: "No transaction is in doubt." }));
    },
  };
}

// Why a pool is not ready, and its sizing advice.

import { poolPath } from "../api.js";
import { change } from "../feedback.js";
import { button, notice, poolLink, toneOf } from "../widgets.js";

const TITLES = {
  too_small: "The pool is too small",
  too_large: "The pool is larger than it needs to be",
  database_limit: "The database is the limit",
  cache_thrashing: "The statement cache is thrashing",
  held_idle: "Connections are held idle",
};

function applyButton(pool, { changes }) {
  const words = Object.entries(changes).map(([name, value]) => `${name} to ${value}`);
  if (words.length === 0 || pool.kind === "implicit") return null;
  const label = `Set ${words.join(" and ")}`;
  const apply = () => change("PATCH", poolPath(pool.name), changes, `${label}, until restart.`);
  return button(label, apply, { "data-key": pool.name });
}

/** With `named`, each title links to the pool. */
export function noticesOf(pool, { named }) {
  const titled = (title) => [named && [poolLink(pool.name), ": "], title];
  const state = titled(`The pool is ${pool.state}`);
  return [
    pool.reason !== "" && notice(toneOf(pool.state), state, pool.reason),
    pool.advice.map((advice) => {
      const title = titled(TITLES[advice.kind]);
      return notice("accent", title, advice.message, applyButton(pool, advice));
    }),
  ];
}

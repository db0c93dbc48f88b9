// Reads the pools again and again, while the tab can be seen.

import { get, hasToken } from "./api.js";
import { record } from "./history.js";

const INTERVAL_MS = 1000;
// A reading costs the program time, so a slow one, as of many pools, is followed by a longer rest.
const REST_FOR_EACH_MS = 10;
const LONGEST_REST_MS = 10000;

let listener;
let timer;
let turn = 0;

/** `show(status)` is given GET /api/pools with `in_doubt` added; `fail(error)`, any failure. */
export function follow(show, fail) {
  listener = { show, fail };
  document.addEventListener("visibilitychange", refresh);
}

/** Reads now. A reading that is still on its way is dropped. */
export async function refresh() {
  const mine = ++turn;
  clearTimeout(timer);
  if (!hasToken() || document.hidden) return;
  let rest = INTERVAL_MS;
  try {
    const start = performance.now();
    const [pools, doubts] = await Promise.all([get("pools"), get("transactions")]);
    if (mine !== turn) return;
    rest = Math.max(rest, REST_FOR_EACH_MS * (performance.now() - start));
    record(pools);
    await listener.show({ ...pools, ...doubts });
  } catch (error) {
    if (mine === turn) listener.fail(error);
  }
  if (mine === turn) timer = setTimeout(refresh, Math.min(rest, LONGEST_REST_MS));
}

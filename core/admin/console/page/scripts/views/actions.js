// The buttons that act on a pool or on one of its nodes.

import { poolPath } from "../api.js";
import { ask, change } from "../feedback.js";
import { button } from "../widgets.js";

// One with a `warning` is asked about first.
const ACTIONS = {
  refresh: { label: "Refresh", done: "is replacing its connections, one at a time" },
  purge: {
    label: "Purge",
    done: "was purged",
    warning: "Idle connections close now, and lent ones on return. The pool then refills.",
  },
  suspend: {
    label: "Suspend",
    done: "is suspended",
    warning: "Borrowers wait, and may time out, until it is resumed. Connections stay open.",
  },
  drain: {
    label: "Drain",
    done: "is draining",
    warning: "Every connection closes. Borrowers wait, and may time out, until it is resumed.",
  },
  resume: { label: "Resume", done: "serves borrowers again" },
  node_drain: {
    label: "Drain",
    done: "is draining",
    warning: "The node lends nothing more, until it is brought up. Work in flight goes on.",
  },
  node_down: {
    label: "Take down",
    done: "is down",
    warning: "Work in flight on the node is cut, and it lends nothing until it is brought up.",
  },
  node_up: { label: "Bring up", done: "will be used, if it proves fit" },
};

function actionButton(pool, action, body) {
  const { label, done, warning } = ACTIONS[action];
  const subject = body?.address ?? pool.name;
  async function act() {
    if (warning && !(await ask(label, subject, warning))) return;
    await change("POST", `${poolPath(pool.name)}/${action}`, body, `${subject} ${done}.`);
  }
  return button(label, act, { class: action === "resume" && "primary" });
}

function closeButton({ name }) {
  async function close() {
    const warning = "Its waiters fail, and the program can no longer borrow from it.";
    if (!(await ask("Close", name, warning))) return;
    if (await change("DELETE", poolPath(name), undefined, `${name} is closed.`))
      location.hash = "/";
  }
  return button("Close", close, { "data-key": "close" });
}

export function poolActions(pool) {
  const isPaused = pool.state === "suspended" || pool.state === "drained";
  const pausing = [isPaused ? "resume" : "suspend", ...(pool.state === "drained" ? [] : ["drain"])];
  const actions = ["refresh", "purge", ...(pool.kind === "implicit" ? [] : pausing)];
  return [actions.map((action) => actionButton(pool, action)), pool.created && closeButton(pool)];
}

export function nodeActions(pool, { address, state }) {
  const isOut = state === "down" || state === "draining";
  const actions = [isOut ? "node_up" : "node_drain", ...(state === "down" ? [] : ["node_down"])];
  return actions.map((action) => actionButton(pool, action, { address }));
}

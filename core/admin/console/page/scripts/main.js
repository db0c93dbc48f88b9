// Chooses the view that the address names, and keeps the masthead up to date.
//
// A view is an object with a `title` and an `element`, and perhaps `update(status)`, which is
// called at each reading, and `destroy()`.

import { ApiError, forgetToken, hasToken, setToken } from "./api.js";
import { byId, render } from "./dom.js";
import { count } from "./format.js";
import { forget } from "./history.js";
import { follow, refresh } from "./live.js";
import { offerThemes } from "./theme.js";
import { createView } from "./views/create.js";
import { editsView } from "./views/edits.js";
import { eventsView } from "./views/events.js";
import { overviewView } from "./views/overview.js";
import { poolView } from "./views/pool.js";
import { signInView } from "./views/sign-in.js";
import { transactionsView } from "./views/transactions.js";
import { badge, tab } from "./widgets.js";

const SECTIONS = { pools: "Pools", events: "Events", transactions: "Transactions", edits: "Edits" };

const VIEWS = new Map([
  ["pools", (name, part) => (name ? poolView(name, part) : overviewView())],
  ["new", createView],
  ["events", eventsView],
  ["transactions", transactionsView],
  ["edits", editsView],
]);

let view;
let section;
let latest;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A fragment never reaches a server. It is then removed, so that no bookmark keeps the token. */
function takeTokenFromAddress() {
  const [, token] = location.hash.match(/^#token=(.*)/) ?? [];
  if (token !== undefined) {
    setToken(decoded(token));
    history.replaceState(null, "", "#/");
  }
}

function focusView() {
  (view.element.querySelector("[autofocus]") ?? view.element.querySelector("h1")).focus();
}

function display(next) {
  const isFirst = view === undefined;
  view?.destroy?.();
  view = next;
  document.title = `${view.title} · Forebay`;
  byId("view").replaceChildren(view.element);
  byId("sign-out").hidden = !hasToken();
  drawMasthead();
  scrollTo(0, 0);
  if (!isFirst || !hasToken()) focusView();
  refresh();
}

function route() {
  takeTokenFromAddress();
  if (!hasToken()) return display(signInView(route));
  const [name, ...rest] = location.hash.split("/").slice(1).map(decoded);
  section = name in SECTIONS ? name : "pools";
  display((VIEWS.get(name) ?? overviewView)(...rest));
}

function signOut(reason) {
  forgetToken();
  forget();
  render(byId("toast"));
  display(signInView(route, reason));
}

function drawMasthead() {
  if (!hasToken()) latest = undefined;
  const doubts = latest?.in_doubt.length ?? 0;
  const tabs = Object.entries(SECTIONS).map(([name, label]) => {
    const warning = name === "transactions" && doubts > 0 && badge(count(doubts), "warn");
    return tab(`#/${name}`, name === section, label, warning);
  });
  render(byId("sections"), hasToken() && tabs);
  render(byId("readiness"), latest && (latest.ready ? badge("ready") : badge("not ready", "bad")));
  if (!hasToken()) render(byId("trouble"));
}

async function show(status) {
  latest = status;
  drawMasthead();
  await view.update?.(status);
  const silent = status.processes.filter(({ answered }) => !answered).map(({ pid }) => pid);
  const warning = `No answer from process ${silent.join(", ")}; its pools are left out.`;
  render(byId("trouble"), silent.length > 0 && warning);
}

function fail(error) {
  if (!(error instanceof ApiError)) reportError(error);
  if (error.status === 401) return signOut("The token was refused.");
  render(byId("readiness"), badge("unknown"));
  render(byId("trouble"), `${error.message} What is shown may be out of date.`);
}

function focusFilterOnSlash(event) {
  const filter = view.element.querySelector("input[type=search]");
  if (event.key === "/" && filter && !event.target.matches("input, select")) {
    event.preventDefault();
    filter.focus();
  }
}

offerThemes(refresh);
follow(show, fail);
byId("skip").onclick = focusView;
byId("sign-out").onclick = () => signOut();
addEventListener("keydown", focusFilterOnSlash);
addEventListener("hashchange", route);
route();

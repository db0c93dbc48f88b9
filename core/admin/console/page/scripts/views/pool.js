// One pool: its name, state and actions, above its activity or its settings.

import { get, poolPath } from "../api.js";
import { h, render } from "../dom.js";
import { badge, poolAddress, tab } from "../widgets.js";
import { poolActions } from "./actions.js";
import { activityPanel } from "./activity.js";
import { settingsPanel } from "./settings.js";

export function poolView(name, part) {
  const showsSettings = part === "settings";
  const panel = showsSettings ? settingsPanel(name) : activityPanel(name);
  const [state, target] = [h("span", {}), h("code", { class: "faint" })];
  const actions = h("div", { class: "buttons" });
  const absence = h("p", { class: "card empty", hidden: true }, "No open pool has this name.");
  const title = h("div", { class: "inline" }, h("h1", { tabindex: -1 }, name), state);
  const tabs = h(
    "nav",
    { class: "tabs", "aria-label": "This pool" },
    tab(poolAddress(name), !showsSettings, "Activity"),
    tab(`${poolAddress(name)}/settings`, showsSettings, "Settings"),
  );
  const header = h("div", { class: "spread" }, h("div", {}, title, target), actions);
  return {
    title: name,
    element: h("div", { class: "stack" }, header, tabs, absence, panel.element),
    async update({ pools }) {
      const pool = pools.some((it) => it.name === name) ? await get(poolPath(name)) : null;
      absence.hidden = pool !== null;
      panel.element.hidden = pool === null;
      render(state, pool && badge(pool.state));
      render(target, pool?.connection_string);
      render(actions, pool && poolActions(pool));
      if (pool) await panel.show(pool);
    },
    destroy: panel.destroy,
  };
}

// What was edited or created at run time, as TOML.

import { get } from "../api.js";
import { h, render } from "../dom.js";
import { toast } from "../feedback.js";
import { button, heading, notice } from "../widgets.js";

export function editsView() {
  const body = h("section", { class: "card" });

  // Over plain HTTP, only a page from loopback has a clipboard.
  async function copy() {
    const text = body.querySelector("pre");
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      toast("Copied.");
    } catch {
      toast("The text is selected; copy it with the keyboard.");
    }
  }

  const title = heading("Edits", "Settings changed and pools created here, or through the API.");
  const advice = "To keep them, merge this into the configuration file. A password is a variable.";
  const warning = notice("accent", "Edits last until the program restarts", advice);
  return {
    title: "Edits",
    element: h("div", { class: "stack narrow" }, title, warning, body),
    async update() {
      const { toml } = await get("edits");
      const header = h("header", { class: "spread" }, h("h2", {}, "As TOML"), button("Copy", copy));
      const text = [header, h("pre", { class: "padded" }, toml)];
      render(body, toml ? text : h("p", { class: "empty" }, "Nothing has been edited."));
    },
  };
}

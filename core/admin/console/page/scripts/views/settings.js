// A pool's options, from the library's table. Only those that the user has changed are sent.

import { get, poolPath, request } from "../api.js";
import { h, render } from "../dom.js";
import { form, toast } from "../feedback.js";
import { plural } from "../format.js";
import { card, notice } from "../widgets.js";

function row(option, control, hint) {
  const label = h("label", { for: control.id || false }, h("code", {}, option.name));
  const help = h("p", { id: `help-${option.name}`, class: "faint" }, option.help, hint);
  return h("div", { class: "setting" }, label, control, help);
}

/** A field that follows the pool until the user changes it. A secret's stays empty. */
function editor(option) {
  const input = h("input", {
    id: `option-${option.name}`,
    type: option.hidden ? "password" : "text",
    placeholder: option.hidden ? "Unchanged" : option.default,
    autocomplete: option.hidden ? "new-password" : "off",
    spellcheck: "false",
    "aria-describedby": `help-${option.name}`,
  });
  const text = () => (option.hidden ? input.value : input.value.trim());
  const isChanged = () => text() !== input.defaultValue;
  return {
    name: option.name,
    element: row(option, input, [h("br", {}), `Takes ${option.range}.`]),
    isChanged,
    value: () => text() || null,
    follow(setting, { dropsChange }) {
      const keeps = isChanged() && !dropsChange;
      input.defaultValue = setting.is_set && !option.hidden ? setting.value : "";
      if (!keeps && isChanged()) input.value = input.defaultValue;
    },
  };
}

function editorForm(name, options) {
  const editors = options.map(editor);
  const summary = h("span", { class: "faint" });

  function showChanges() {
    const changes = editors.filter((it) => it.element.classList.toggle("changed", it.isChanged()));
    const words = `${plural(changes.length, "change")} to apply.`;
    render(summary, changes.length > 0 ? words : "An empty field means the default.");
  }

  function show({ settings }, how = {}) {
    for (const it of editors)
      it.follow(
        settings.find((setting) => setting.name === it.name),
        how,
      );
    showChanges();
  }

  async function submit() {
    const changes = editors.filter((it) => it.isChanged()).map((it) => [it.name, it.value()]);
    if (changes.length === 0) return;
    show(await request("PATCH", poolPath(name), Object.fromEntries(changes)), {
      dropsChange: true,
    });
    toast(`Applied ${plural(changes.length, "change")}, until restart.`);
  }

  const element = form({ class: "card", oninput: showChanges }, submit, (refusal) => {
    const discard = h("button", { type: "reset" }, "Discard");
    const buttons = h(
      "div",
      { class: "buttons" },
      discard,
      h("button", { class: "primary" }, "Apply"),
    );
    const bar = h("footer", { class: "spread save-bar" }, h("div", {}, refusal, summary), buttons);
    return [editors.map((it) => it.element), bar];
  });
  // The fields are reset only after the event.
  element.addEventListener("reset", () => setTimeout(showChanges));
  return { element, show };
}

export function settingsPanel(name) {
  const [editable, fixed] = [h("div", { class: "stack" }), h("div", {})];
  const link = h("a", { class: "button", href: "#/edits" }, "Show as TOML");
  const advice = "To keep them, copy them into the configuration file.";
  const warning = notice("accent", "Edits last until the program restarts", advice, link);
  let options;
  let editors;
  return {
    element: h("div", { class: "stack" }, editable, fixed),
    async show(pool) {
      options ??= new Map((await get("options")).options.map((it) => [it.name, it]));
      const open = pool.settings.filter((setting) => setting.editable);
      if (!editors && open.length > 0) {
        const described = open.map(({ name, hidden }) => ({ ...options.get(name), hidden }));
        editors = editorForm(
          name,
          described.sort((a, b) => a.hidden - b.hidden),
        );
        editable.append(warning, editors.element);
      }
      editors?.show(pool);
      const rows = pool.settings
        .filter((setting) => !setting.editable)
        .map((setting) => row(options.get(setting.name), h("code", {}, setting.value || "–")));
      render(fixed, card("Set only by the program", rows));
    },
  };
}

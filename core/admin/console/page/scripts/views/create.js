// Creates a pool from a vendor's template.

import { get, request } from "../api.js";
import { h } from "../dom.js";
import { form, toast } from "../feedback.js";
import { field, heading, poolAddress } from "../widgets.js";

const SIZES = { min_size: "Least connections", max_size: "Most connections" };

function inputFor({ secret, default: value }) {
  return h("input", {
    type: secret ? "password" : "text",
    // Or the browser would offer the token, as this site's password.
    autocomplete: secret ? "new-password" : "off",
    required: !value,
    value,
  });
}

function templateOption({ name, title, drivers }) {
  const disabled = drivers.length === 0;
  return h("option", { value: name, disabled }, title, disabled && " (no driver is registered)");
}

// A Unicode driver is the safer choice where there is an ANSI one too.
const driverOption = (name) => h("option", { value: name, selected: /unicode/i.test(name) }, name);

function poolForm(templates, options) {
  const name = h("input", { required: true, autocomplete: "off" });
  const vendor = h(
    "select",
    { required: true, onchange: showTemplate },
    templates.map(templateOption),
  );
  const driver = h("select", {});
  const connection = h("div", { class: "fields" });
  const sizes = options
    .filter((option) => option.name in SIZES)
    .map((option) => [
      option.name,
      h("input", { inputmode: "numeric", placeholder: option.default }),
    ]);
  let inputs = [];

  function showTemplate() {
    const { drivers = [], fields = [] } = templates.find((it) => it.name === vendor.value) ?? {};
    driver.replaceChildren(...drivers.map(driverOption));
    inputs = fields.map((it) => [it.name, inputFor(it)]);
    connection.replaceChildren(...fields.map((it, at) => field(it.label, inputs[at][1])));
  }

  const filled = (pairs) =>
    Object.fromEntries(pairs.filter(([, it]) => it.value).map(([key, it]) => [key, it.value]));

  async function submit() {
    const pool = await request("POST", "pools", {
      name: name.value.trim(),
      template: vendor.value,
      driver: driver.value,
      fields: filled(inputs),
      options: filled(sizes),
    });
    toast(`${pool.name} is open, until restart.`);
    location.hash = poolAddress(pool.name);
  }

  showTemplate();
  return form({ class: "card padded stack" }, submit, (refusal) => [
    field("Name", name),
    h("div", { class: "fields" }, field("Database system", vendor), field("Driver", driver)),
    connection,
    h(
      "div",
      { class: "fields" },
      sizes.map(([key, input]) => field(SIZES[key], input)),
    ),
    refusal,
    h(
      "div",
      { class: "buttons" },
      h("button", { class: "primary" }, "Create"),
      h("a", { class: "button", href: "#/" }, "Cancel"),
    ),
  ]);
}

export function createView() {
  const summary =
    "It lasts until the program restarts, and uses a driver registered with unixODBC.";
  const element = h("div", { class: "stack narrow" }, heading("New pool", summary));
  let built;
  return {
    title: "New pool",
    element,
    async update() {
      if (built) return;
      const [{ templates }, { options }] = await Promise.all([get("templates"), get("options")]);
      element.append((built ??= poolForm(templates, options)));
    },
  };
}

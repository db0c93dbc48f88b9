// Light, dark, or as the system has it. The choice is remembered.

import { byId } from "./dom.js";

const THEME = "forebay.theme";

export function offerThemes(onChange) {
  const choice = byId("theme");
  choice.value = document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
  choice.onchange = () => {
    document.documentElement.dataset.theme = choice.value;
    localStorage.setItem(THEME, choice.value);
    onChange();
  };
}

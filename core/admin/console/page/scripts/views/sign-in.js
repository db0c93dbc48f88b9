// Asks for the token.

import { setToken } from "../api.js";
import { h } from "../dom.js";
import { form } from "../feedback.js";
import { field, heading } from "../widgets.js";

export function signInView(onToken, reason) {
  const token = h("input", { type: "password", required: true, autofocus: true });
  function submit() {
    setToken(token.value);
    onToken();
  }
  const element = form({ class: "card padded stack sign-in" }, submit, (refusal) => {
    refusal.append(reason ?? "");
    return [
      heading("Sign in", "Enter the admin listener's token. Only this tab keeps it."),
      field("Token", token),
      refusal,
      h("button", { class: "primary" }, "Sign in"),
    ];
  });
  return { title: "Sign in", element };
}

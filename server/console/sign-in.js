/** Asks for a key, and checks it. */
import { ApiError, call } from "./client.js";
import { form, labelled, Outlet, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { go } from "./navigation.js";
import { beginSession } from "./session.js";
import { code, note } from "./widgets.js";

/** @param {string} key
 * @returns {Promise<undefined>} */
export async function signIn(key) {
  if (!/^[!-~]+$/.test(key))
    throw new ApiError(0, {
      title: "That is not a key",
      detail: "A key is one word, with no spaces.",
    });
  const headers = { Authorization: `Bearer ${key}` };
  beginSession(key, await call("GET", "v1/keys/current", { headers }));
}

/** @param {HTMLElement} [refusal] why the last key would not do */
export function signInView(refusal) {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const outlet = new Outlet();
  outlet.show(refusal);
  const submit = () =>
    outlet.answer(async () => {
      await signIn(key.value.trim());
      go();
      return null;
    });
  return h(
    "div",
    { class: "panel sign-in" },
    h("h1", {}, "Sign in"),
    h(
      "p",
      { class: "muted" },
      "Cancer-risk scores that are explained, versioned and on the record.",
    ),
    form(submit, labelled("API key", key), outlet.element, submitButton("Sign in")),
    note(
      "The first key is in the file ",
      code("admin.key"),
      " in the service’s data folder. This tab forgets the key when it closes.",
    ),
  );
}

/** Pieces of a page that someone operates. */
import { fill, focusOn, h, uniqueId } from "./dom.js";
import { errorNotice } from "./widgets.js";

/** @import {Content} from "./dom.js" */

/** @param {string} text
 * @param {() => void} onClick
 * @param {"primary" | "danger" | "link"} [look] */
export function button(text, onClick, look) {
  const element = h("button", { type: "button", class: look }, text);
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} text */
export function submitButton(text) {
  return h("button", { type: "submit", class: "primary" }, text);
}

/** The browser must not remember what is typed about a patient.
 * @param {() => void} onSubmit
 * @param {...Content} content */
export function form(onSubmit, ...content) {
  const element = h(
    "form",
    { class: "stack", autocomplete: "off", spellcheck: "false" },
    ...content,
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return element;
}

/** @param {string} label
 * @param {HTMLElement} control */
export function labelled(label, control) {
  control.id = uniqueId();
  return h("div", { class: "labelled" }, h("label", { for: control.id }, label), control);
}

/** @param {[value: string, text: string][]} options
 * @param {string} [chosen] */
export function select(options, chosen) {
  return h(
    "select",
    {},
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** @param {string} text */
export function copyButton(text) {
  const element = button("Copy", () =>
    navigator.clipboard.writeText(text).then(
      () => fill(element, "Copied"),
      () => fill(element, "Select it and copy by hand"),
    ),
  );
  return element;
}

/** A place for what a call brings, or for its error. Only the latest call is shown, so a slow reply
 * about one patient can never appear beside another. */
export class Outlet {
  element = h("div", { class: "stack outlet" });
  #pending = new AbortController();

  /** @param {...Content} content */
  show(...content) {
    this.#pending.abort();
    this.element.ariaBusy = null;
    fill(this.element, ...content);
  }

  get isBusy() {
    return this.element.ariaBusy === "true";
  }

  /** Resolves to whether its content was shown.
   * @param {(signal: AbortSignal) => Promise<Content>} produce */
  async load(produce) {
    this.#pending.abort();
    this.#pending = new AbortController();
    const { signal } = this.#pending;
    this.element.ariaBusy = "true";
    const content = await produce(signal).catch(errorNotice);
    if (signal.aborted) return false;
    this.show(content);
    return true;
  }

  /** For what a button asked for: a second press meanwhile is ignored, and the focus follows.
   * @param {(signal: AbortSignal) => Promise<Content>} produce */
  async answer(produce) {
    if (!this.isBusy && (await this.load(produce))) focusOn(this.element.firstElementChild);
  }
}

/** @param {string} prompt
 * @param {string} hint
 * @param {(file: File) => void} onFile */
export function dropZone(prompt, hint, onFile) {
  const input = h("input", { type: "file", class: "unseen" });
  const title = h("strong", {}, prompt);
  const element = h(
    "label",
    { class: "drop-zone" },
    input,
    title,
    h("span", { class: "note" }, hint),
  );
  const take = (/** @type {File | undefined} */ file) => {
    if (!file || input.matches(":disabled")) return;
    fill(title, file.name);
    onFile(file);
  };
  input.addEventListener("change", () => {
    take(input.files?.[0]);
    input.value = ""; // so that the same file, once put right, can be chosen again
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    element.addEventListener(type, (event) => {
      event.preventDefault();
      element.classList.toggle("over", type === "dragover");
      if (type === "drop") take(event.dataTransfer?.files[0]);
    });
  return { element, reset: () => fill(title, prompt) };
}

/** Opens a modal dialog, which Escape or its own button closes.
 * @param {string} title
 * @param {...Content} content */
export function openDialog(title, ...content) {
  const heading = h("h2", { id: uniqueId() }, title);
  const dialog = h("dialog", { "aria-labelledby": heading.id });
  fill(
    dialog,
    h(
      "div",
      { class: "dialog-head" },
      heading,
      button("Close", () => dialog.close()),
    ),
    h("div", { class: "stack" }, ...content),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before an act that matters. If the act fails, the dialog stays open and says why.
 * @param {string} title
 * @param {Content} explanation
 * @param {string} verb
 * @param {() => Promise<unknown>} act */
export function confirmAct(title, explanation, verb, act) {
  const outlet = new Outlet();
  const submit = () =>
    outlet.answer(async () => {
      await act();
      dialog.close();
      return null;
    });
  const dialog = openDialog(
    title,
    form(submit, explanation, outlet.element, h("div", { class: "actions" }, submitButton(verb))),
  );
  dialog.classList.add("narrow");
}

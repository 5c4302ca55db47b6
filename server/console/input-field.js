/** One input of a model as a row of the form. The service alone judges what is typed. */
import { select } from "./controls.js";
import { fill, h, setAttributes, uniqueId } from "./dom.js";
import { sentence } from "./format.js";
import { choicesOf, limitsOf, unitOf } from "./quantity.js";

/** @import {Choice} from "./quantity.js" */

/** @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => unknown} read undefined if it is blank
 * @property {(value: unknown) => void} write undefined blanks it */

/** @typedef {Control & {focus: () => void, complain: (detail: string) => void}} Field */

/** Takes a decimal comma, except where it could group thousands. Anything else goes as text, for
 * the service to refuse in its own words.
 * @param {string} text */
function parseNumber(text) {
  const pointed = /^-?[1-9]\d{0,2},\d{3}$/.test(text)
    ? text
    : text.replace(",", ".").replace("−", "-");
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(pointed);
  return isNumber && Number.isFinite(Number(pointed)) ? Number(pointed) : text;
}

/** @param {InputSchema} schema
 * @returns {Control} */
function numberControl(schema) {
  // A phone's decimal keypad has no minus sign.
  const inputmode = (schema.minimum ?? -1) >= 0 && "decimal";
  const input = h("input", { type: "text", inputmode, placeholder: limitsOf(schema) });
  const unit = unitOf(schema);
  return {
    element: h(
      "div",
      { class: "with-unit" },
      input,
      unit && h("span", { "aria-hidden": "true" }, unit),
    ),
    read: () => (input.value.trim() ? parseNumber(input.value.trim()) : undefined),
    write: (value) => {
      input.value = String(value ?? "");
    },
  };
}

/** An artefact's example may spell a value in any way that the service takes.
 * @param {unknown} a
 * @param {unknown} b */
function isSameChoice(a, b) {
  const [left, right] = [a, b].map((value) =>
    String(typeof value === "boolean" ? Number(value) : value)
      .toLowerCase()
      .replace(/[\s_-]/g, ""),
  );
  return b !== undefined && left === right;
}

/** @param {Choice[]} choices
 * @returns {Control} */
function radioControl(choices) {
  const name = uniqueId();
  const radios = choices.map(() => h("input", { type: "radio", name, class: "unseen" }));
  return {
    element: h(
      "div",
      { class: "segments" },
      choices.map(([, label], i) => h("label", {}, radios[i], label)),
    ),
    read: () => choices.find((_, i) => radios[i].checked)?.[0],
    write: (value) => {
      for (const [i, radio] of radios.entries()) radio.checked = isSameChoice(choices[i][0], value);
    },
  };
}

/** @param {Choice[]} choices
 * @returns {Control} */
function menuControl(choices) {
  const menu = select(
    ["Choose…", ...choices.map(([, label]) => label)].map((label, i) => [String(i), label]),
  );
  return {
    element: h("div", {}, menu),
    read: () => choices[menu.selectedIndex - 1]?.[0],
    write: (value) => {
      menu.selectedIndex = choices.findIndex(([choice]) => isSameChoice(choice, value)) + 1;
    },
  };
}

/** @param {InputSchema} schema */
function controlFor(schema) {
  const choices = choicesOf(schema);
  if (choices.length === 0) return numberControl(schema);
  const fitsOneLine =
    choices.length <= 3 && choices.map(([, label]) => label).join("").length <= 22;
  return fitsOneLine ? radioControl(choices) : menuControl(choices);
}

/** Adds to a control its title, its box for "unknown", and a place for what is wrong with it.
 * @param {string} name
 * @param {string} title
 * @param {string} hint
 * @param {Control} control
 * @param {string} [spoken] the name of its first box for a screen reader
 * @returns {Field} */
export function asField(name, title, hint, control, spoken = title) {
  const [id, hintId, errorId] = [uniqueId(), uniqueId(), uniqueId()];
  const first = /** @type {HTMLElement} */ (control.element.querySelector("input, select"));
  const isRadio = first.matches("[type=radio]");
  setAttributes(first, {
    id,
    "aria-label": !isRadio && spoken,
    "aria-describedby": `${errorId} ${hintId}`,
  });
  const unknown = h("input", { type: "checkbox", "aria-label": `${title}: unknown` });
  const error = h("p", { id: errorId, class: "field-error" });
  const answer = h("fieldset", { "aria-label": isRadio && title }, control.element);
  const write = (/** @type {unknown} */ value) => {
    unknown.checked = answer.disabled = value === null;
    control.write(value ?? undefined);
  };
  const complain = (/** @type {string} */ detail) => {
    fill(error, sentence(detail.replace(", or null if unknown", ", or tick Unknown")));
    first.ariaInvalid = detail ? "true" : null;
  };
  unknown.addEventListener("input", () => write(unknown.checked ? null : undefined));
  const element = h(
    "div",
    { class: "field", "data-input": name },
    h("label", { class: "field-title", for: !isRadio && id }, title),
    answer,
    h("label", { class: "tick" }, unknown, "Unknown"),
    h("p", { id: hintId, class: "note" }, hint),
    error,
  );
  element.addEventListener("input", () => complain(""));
  return {
    element,
    read: () => (unknown.checked ? null : control.read()),
    write,
    complain,
    focus: () => {
      element.closest("details")?.setAttribute("open", "");
      (unknown.checked ? unknown : first).focus();
    },
  };
}

/** @param {string} name
 * @param {string} title
 * @param {InputSchema} schema
 * @returns {Field} */
export function inputField(name, title, schema) {
  const spoken = [title, unitOf(schema)].filter(Boolean).join(", ");
  // The description of a scale only lists its steps, as the menu does.
  const isScale = schema.type[0] === "integer" && choicesOf(schema).length > 0;
  const field = asField(
    name,
    title,
    isScale ? "" : (schema.description ?? ""),
    controlFor(schema),
    spoken,
  );
  const aliases = Object.entries(schema["x-aliases"] ?? {});
  const meant = (/** @type {unknown} */ value) =>
    aliases.find(([alias]) => typeof value === "string" && isSameChoice(alias, value))?.[1] ??
    value;
  return { ...field, write: (value) => field.write(meant(value)) };
}

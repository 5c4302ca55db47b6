/** The fields of a model's inputs, made from the schema on its card. */
import { h } from "./dom.js";
import { genotypeField } from "./genotype-field.js";
import { inputField } from "./input-field.js";
import { inputTitle } from "./quantity.js";
import { folded, note } from "./widgets.js";

/** Whether to ask for it up front: context can wait, and so can what only stands in for another.
 * @param {Card} card
 * @param {string} name */
export function isMainInput(card, name) {
  const { properties, required } = card.input_schema;
  if (required.includes(name)) return true;
  if (properties[name]["x-optional"]) return false;
  const standsIn = Object.values(properties).some((other) =>
    other["x-derived"]?.split(/\W+/).includes(name),
  );
  return !standsIn || Object.hasOwn(card.example.inputs, name);
}

/** @param {Card} card */
export function patientForm(card) {
  const { properties } = card.input_schema;
  const genotypes = card.genetics && genotypeField(card.genetics);
  const fields = new Map(
    Object.entries(properties).map(([name, schema]) => [
      name,
      genotypes && name === "genotypes"
        ? genotypes
        : inputField(name, inputTitle(card, name), schema),
    ]),
  );
  const rows = (/** @type {boolean} */ main) =>
    [...fields]
      .filter(([name]) => isMainInput(card, name) === main)
      .map(([, field]) => field.element);
  const more = folded(
    `More details (${rows(false).length})`,
    note("Context to check against who was studied, and other ways to give the answers above."),
    h("div", {}, rows(false)),
  );
  const subject = h("input", {
    type: "text",
    id: "subject",
    maxlength: 256,
    placeholder: "Optional",
  });

  return {
    element: h(
      "div",
      { class: "fields" },
      h(
        "div",
        { class: "field" },
        h("label", { class: "field-title", for: "subject" }, "Patient reference"),
        h("fieldset", {}, subject),
      ),
      rows(true),
      rows(false).length > 0 && more,
    ),

    /** @returns {{request: ScoreRequest, file?: File}} */
    read() {
      const answers = [...fields].map(
        ([name, field]) => /** @type {const} */ ([name, field.read()]),
      );
      const file = answers.map(([, value]) => value).find((value) => value instanceof File);
      const options = genotypes?.options() ?? {};
      const request = {
        ...(subject.value.trim() && { subject: subject.value.trim() }),
        inputs: Object.fromEntries(
          answers.filter(([, value]) => value !== undefined && value !== file),
        ),
        ...(Object.keys(options).length > 0 && { genotype_options: options }),
      };
      return { request, file };
    },

    /** Replaces every answer. The reference goes too, or an example would be filed under a patient.
     * @param {Record<string, unknown>} inputs */
    write(inputs) {
      subject.value = "";
      for (const [name, field] of fields) {
        const given = [name, ...(properties[name]["x-other-names"] ?? [])].find((each) =>
          Object.hasOwn(inputs, each),
        );
        field.write(given && inputs[given]);
        field.complain("");
        if (given && more.contains(field.element)) more.open = true;
      }
    },

    /** Puts each error under its field, and returns the names of those fields.
     * @param {FieldError[]} errors */
    complain(errors) {
      const named = errors.map(({ pointer, detail }) => {
        const [, , name, within] = pointer
          .split("/")
          .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
        return { name, detail: within ? `${within} ${detail}` : detail };
      });
      for (const [name, field] of fields) {
        const details = named.filter((error) => error.name === name).map(({ detail }) => detail);
        field.complain(details.join("; "));
        if (details.length > 0 && more.contains(field.element)) more.open = true;
      }
      return named.every(({ name }) => fields.has(name))
        ? [...new Set(named.map(({ name }) => name))]
        : [];
    },

    /** @param {string} name of an input or a variant */
    focus(name) {
      if (fields.has(name)) fields.get(name)?.focus();
      else genotypes?.focus(name);
    },
  };
}

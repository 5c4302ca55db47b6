/** A version's card: meaning, limits, inputs, equation and sources. */
import { h } from "./dom.js";
import { counted, percent, plain, words } from "./format.js";
import { choicesOf, inputTitle, limitsOf, Quantity, unitOf } from "./quantity.js";
import {
  bullets,
  code,
  evidenceNotice,
  facts,
  folded,
  note,
  panel,
  part,
  table,
  withdrawalNotice,
} from "./widgets.js";

const MAX_TERMS_SHOWN = 500;

/** What an output is, in each kind of model, unless it has an expression of its own. */
const LINKS = new Map([
  ["logistic", "logistic(linear)"],
  ["log_linear", "exp(linear)"],
  ["cox", "exp(linear)"],
  ["multinomial", "the weighted sum of the classes’ probabilities"],
]);

/** @type {Map<string, string>} */
const ABOUT_LABELS = new Map([
  ["outcome", "Predicts"],
  ["population", "Made for"],
  ["citation", "Source"],
]);

/** @param {Card} card */
function aboutPanel(card) {
  const about = Object.entries(card.about ?? {}).filter(
    ([name]) => name !== "notes" && name !== "evidence",
  );
  const banded = Quantity.banded(card);
  const showCut = (/** @type {number} */ cut) =>
    banded.cuts.length > 0 ? banded.show(cut) : String(cut);
  const { bands, genetics } = card;
  return panel(
    "About",
    facts([
      ...about.map(
        ([name, value]) =>
          /** @type {[string, import("./dom.js").Content]} */ ([
            ABOUT_LABELS.get(name) ?? words(name),
            typeof value === "object"
              ? folded("Show", h("pre", {}, JSON.stringify(value, null, 2)))
              : plain(value),
          ]),
      ),
      [
        "Genotypes",
        genetics &&
          `${counted(genetics.variant_count, "variant")}. ${genetics.missing === "bound" ? "A missing one gives a range." : `Missing ones are imputed, if coverage is at least ${percent(genetics.min_coverage)}.`}`,
      ],
      ["SHA-256", code(card.sha256)],
    ]),
    part(
      "Outputs",
      bullets(
        Object.keys(card.outputs).map((name) => {
          const quantity = new Quantity(card, name);
          return [code(name), ` · ${quantity.label}`, note(quantity.meaning)];
        }),
      ),
    ),
    bands &&
      part(
        "Bands",
        facts(
          bands.names.map((name, i) => [
            words(name),
            i === 0 ? `Under ${showCut(bands.cuts[0])}` : `From ${showCut(bands.cuts[i - 1])}`,
          ]),
        ),
        note("Of ", code(bands.of), bands.source && `. ${bands.source}`, "."),
      ),
  );
}

/** @param {Card} card */
function limitsPanel(card) {
  /** @type {[string, string[]][]} */
  const lists = [
    ["It does not apply", (card.not_applicable ?? []).map((rule) => rule.detail)],
    ["It assumes", card.assumes ?? []],
    ["It may warn", (card.warnings ?? []).map((rule) => rule.detail)],
    ["Notes", [card.about?.notes ?? []].flat().map(plain)],
  ];
  return panel(
    "Limits",
    note("An answer outside what was studied is scored with a warning."),
    lists
      .filter(([, items]) => items.length > 0)
      .map(([title, items]) => part(title, bullets(items))),
  );
}

/** @param {Card} card */
function inputsPanel(card) {
  const rows = Object.entries(card.input_schema.properties).map(([name, schema]) => {
    const choices = choicesOf(schema).map(([, label]) => label);
    return [
      [inputTitle(card, name), schema["x-optional"] && " (optional)", note(schema.description)],
      code(name),
      choices.join(", ") || `${limitsOf(schema)} ${unitOf(schema)}`,
      schema["x-studied"]?.join(choices.length > 0 ? ", " : " to "),
    ];
  });
  return panel("Inputs", table("Inputs", ["Input", "Name", "Takes", "Studied"], rows));
}

/** Weights keep every digit, so that they can be checked against the paper.
 * @param {Card} card */
function equationPanel({ equation, outputs, kind }) {
  const {
    classes = ["Weight"],
    intercept = 0,
    terms = [],
    definitions = {},
    tables = {},
  } = equation;
  const weights = (/** @type {number | number[]} */ weight) =>
    classes.map((_, i) => String(Array.isArray(weight) ? weight[i] : weight).replace(/^-/, "−"));
  const where = [
    ...Object.entries(definitions),
    ...Object.entries(tables),
    ...Object.entries(outputs).map(([name, { value }]) => [
      name,
      value ?? LINKS.get(kind) ?? "linear",
    ]),
  ];
  return panel(
    "Equation",
    h("p", {}, code("linear"), " is the intercept, plus each term’s value times its weight."),
    table(
      "Terms",
      ["Term", "Value", ...classes.map((name) => `#${words(name)}`), "Source"],
      [
        ["Intercept", "", ...weights(intercept), ""],
        ...terms
          .slice(0, MAX_TERMS_SHOWN)
          .map((term) => [term.name, code(term.value), ...weights(term.weight), note(term.source)]),
      ],
    ),
    terms.length > MAX_TERMS_SHOWN &&
      note(`The artefact has all ${counted(terms.length, "term")}.`),
    part(
      "Where",
      h("pre", {}, where.map(([name, value]) => `${name} = ${plain(value)}`).join("\n")),
    ),
  );
}

/** @param {Card} card */
export function cardSections(card) {
  return [
    evidenceNotice(card.evidence),
    withdrawalNotice(card.withdrawn),
    h("div", { class: "columns level" }, aboutPanel(card), limitsPanel(card)),
    equationPanel(card),
    inputsPanel(card),
  ];
}

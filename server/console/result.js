/** A result in plain words, with its charts and everything that qualifies it. */
import { contributionSections } from "./contributions.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { count, decimal, moment, plain, words } from "./format.js";
import { iconArray } from "./icon-array.js";
import { inputTitle, Quantity } from "./quantity.js";
import { scale } from "./scale.js";
import {
  bullets,
  code,
  evidenceNotice,
  facts,
  note,
  notice,
  part,
  table,
  withdrawalNotice,
} from "./widgets.js";

/** @param {"not_applicable" | "invalid"} status
 * @param {FieldError[]} errors */
export function refusalSection(status, errors) {
  return h(
    "div",
    { class: "verdict" },
    status === "invalid"
      ? notice(
          "danger",
          "The request was refused.",
          bullets(errors.map(({ pointer, detail }) => `${pointer} ${detail}`)),
        )
      : notice(
          "caution",
          "This model is not for this patient.",
          errors.map(({ detail }) => detail).join(" "),
        ),
  );
}

/** How far a single value may be out. An interval does not allow for an estimate's error, so the
 * bounds take its place.
 * @param {Quantity} quantity
 * @param {Result} result */
function doubts(quantity, { outputs, bounds, intervals }) {
  const interval = intervals?.[quantity.name];
  if (outputs && bounds)
    return note(
      `This rests on an estimate. The real answers could give ${quantity.showRange(bounds[quantity.name])}.`,
    );
  return interval && note(`95% confidence interval: ${quantity.showRange(interval)}.`);
}

/** @param {Card} card
 * @param {Result} result */
function headline(card, result) {
  const quantity = new Quantity(card);
  const isCriteria = card.kind === "criteria" && card.bands;
  const band = result.band ? words(result.band) : "No band";
  return h(
    "div",
    { class: "verdict stack tight" },
    evidenceNotice(result.evidence),
    withdrawalNotice(result.withdrawn),
    h(
      "p",
      { class: "eyebrow" },
      isCriteria ? card.title : quantity.label,
      result.status === "estimated" && ", estimated",
    ),
    h(
      "div",
      { class: "headline" },
      h(
        "strong",
        {},
        isCriteria ? (result.band ? band : "Not settled") : quantity.showFrom(result),
      ),
      card.bands && !isCriteria && h("span", { class: result.band ? "band" : "band none" }, band),
    ),
    !isCriteria && h("p", {}, quantity.meaning),
    !isCriteria &&
      result.status === "bounded" &&
      note(
        "Something is unknown, so this is the lowest and the highest result that the patient could have.",
      ),
    doubts(quantity, result),
  );
}

/** @param {Quantity} quantity
 * @param {Result} result
 * @returns {Interval} */
function extentOf({ name }, { outputs, bounds }) {
  return outputs ? [outputs[name], outputs[name]] : (bounds?.[name] ?? [NaN, NaN]);
}

/** @param {Card} card
 * @param {Result} result */
function pictures(card, result) {
  if (card.kind === "criteria") return [];
  const [primary, banded] = [new Quantity(card), Quantity.banded(card)];
  const extent = extentOf(banded, result);
  // A marker that lay within one band would give the band that the service withheld.
  if (!result.band && banded.cuts.every((cut) => extent[0] >= cut === extent[1] >= cut))
    banded.cuts = [];
  // An index without bands has nothing to be measured against, so any scale would be invented.
  const hasScale = banded.cuts.length > 0 || !(banded.isChance || banded.type === "index");
  return [
    primary.isChance && iconArray(primary, extentOf(primary, result)),
    hasScale && scale(banded, extent, card.bands?.names ?? [], banded.name !== primary.name),
  ];
}

/** @param {Card} card
 * @param {string[]} names
 * @param {((name: string) => void) | undefined} onAsk */
function askSection(card, names, onAsk) {
  const questions = names.map((name) => {
    const question = card.input_schema.properties[name]?.["x-question"] ?? inputTitle(card, name);
    return h("li", {}, onAsk ? button(question, () => onAsk(name), "link") : question);
  });
  return part(
    "What to ask",
    h("ol", {}, questions),
    names.length > 1 && note("The most decisive comes first."),
  );
}

/** @param {NonNullable<Result["genotypes"]>} account */
function genotypeSection(account) {
  const ifAny = (/** @type {number} */ value) => value > 0 && count(value);
  return part(
    "Genotypes",
    facts([
      ["Matched", `${count(account.matched)} of ${count(account.variants)} variants`],
      ["Absent", ifAny(account.absent)],
      ["Unusable", ifAny(account.unusable)],
      ["Imputed", ifAny(account.imputed)],
      ["Of uncertain strand", ifAny(account.ambiguous)],
      ["Taken as the reference", ifAny(account.assumed_reference)],
      ["Genome build", account.build !== "unknown" && account.build],
    ]),
  );
}

/** @param {Card} card
 * @param {Result} result */
function otherOutputs(card, result) {
  const others = Object.keys(card.outputs)
    .filter((name) => name !== card.primary_output)
    .map((name) => new Quantity(card, name));
  return (
    others.length > 0 &&
    part(
      "Other outputs",
      table(
        "Other outputs",
        ["Output", "#Value"],
        others.map((quantity) => [
          [words(quantity.name), note(quantity.meaning), doubts(quantity, result)],
          quantity.showFrom(result),
        ]),
      ),
    )
  );
}

/** @param {Card} card of the result's own version
 * @param {Result} result
 * @param {(name: string) => void} [onAsk] takes the user to an input's field
 * @returns {import("./dom.js").Leaf[]} */
export function resultSections(card, result, onAsk) {
  const { status, ask = [], assumes = [], warnings = [], estimates = {} } = result;
  const record = h(
    "p",
    { class: "note record" },
    result.subject && `Patient ${result.subject} · `,
    "Entry ",
    code(result.id),
    ` · ${result.model}, version ${result.version} · ${moment(result.scored_at)}`,
  );
  if (status === "invalid" || status === "not_applicable")
    return [refusalSection(status, result.errors ?? []), record];
  const cautions = warnings
    .filter((warning) => warning.code !== "synthetic")
    .map(({ pointer, detail }) => {
      const name = pointer.split("/")[2];
      return notice("caution", name ? `${inputTitle(card, name)}:` : "Note:", detail);
    });
  const estimated = Object.entries(estimates).map(
    ([name, value]) =>
      `${inputTitle(card, name)}: ${typeof value === "number" ? decimal(value) : plain(value)}`,
  );
  return [
    headline(card, result),
    ...cautions,
    ...pictures(card, result),
    ask.length > 0 && askSection(card, ask, onAsk),
    estimated.length > 0 && part("Estimates used", bullets(estimated)),
    ...contributionSections(card, result),
    otherOutputs(card, result),
    result.genotypes && genotypeSection(result.genotypes),
    assumes.length > 0 && part("This assumes", bullets(assumes)),
    record,
  ];
}

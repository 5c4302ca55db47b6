/** How a model's outputs and inputs are named and shown. */
import { decimal, words } from "./format.js";

/** @type {Record<OutputType, string>} */
const TYPE_NAMES = {
  absolute_risk: "Absolute risk",
  survival: "Chance of survival",
  case_control_score: "Case-control score, not a risk",
  relative_risk: "Relative risk",
  percentile: "Percentile",
  index: "Index, not a risk",
};

/** One output of a model. Only a patient's own probability is ever shown as a percentage. */
export class Quantity {
  /** @param {ModelSummary} model
   * @param {string} [name] */
  constructor(model, name = model.primary_output) {
    const output = model.outputs[name];
    this.name = name;
    this.type = output.type;
    this.meaning = output.meaning;
    this.isChance = output.type === "absolute_risk" || output.type === "survival";
    this.factor = this.isChance ? 100 : 1;
    this.suffix = this.isChance ? "%" : output.type === "relative_risk" ? "×" : "";
    this.cuts = model.bands?.of === name ? model.bands.cuts : [];
    this.ceiling =
      output.type === "percentile"
        ? 100
        : this.isChance || output.type === "case_control_score"
          ? 1
          : Infinity;
    const years = output.horizon_years;
    const horizon = `${output.type === "survival" ? "at" : "within"} ${years} year${years === 1 ? "" : "s"}`;
    this.label = TYPE_NAMES[output.type] + (years ? ` ${horizon}` : "");
  }

  /** The output that the bands cut, or else the primary one.
   * @param {ModelSummary} model */
  static banded(model) {
    const name = model.bands?.of ?? "";
    return new Quantity(model, Object.hasOwn(model.outputs, name) ? name : undefined);
  }

  /** What validation and monitoring measure: the primary output or, of a survival, one less that.
   * @param {ModelSummary} model */
  static evaluated(model) {
    const name = model.primary_output;
    const output = model.outputs[name];
    if (output.type !== "survival") return new Quantity(model);
    const risk = new Quantity({
      ...model,
      outputs: { [name]: { ...output, type: "absolute_risk" } },
    });
    risk.cuts = [];
    return risk;
  }

  /** Three digits, or as many more as it takes not to seem to be on a cut, or beyond it.
   * @param {number} value
   * @param {import("./format.js").Rounding} [rounding] */
  show(value, rounding) {
    const shown = (/** @type {number} */ digits) => decimal(value * this.factor, digits, rounding);
    const misleads = (/** @type {number} */ digits) => {
      const read = Number(shown(digits).replace("−", "-").replaceAll(",", ""));
      return [...this.cuts, this.ceiling].some((cut) => {
        const shownCut = Number((cut * this.factor).toPrecision(12));
        return value === cut ? read !== shownCut : read >= shownCut !== value >= cut;
      });
    };
    let digits = 3;
    while (digits < 12 && misleads(digits)) digits++;
    return shown(digits) + this.suffix;
  }

  /** Rounded outwards, so that what is shown still holds.
   * @param {Interval} interval */
  showRange([low, high]) {
    return low === high
      ? this.show(low)
      : `${this.show(low, "floor")} to ${this.show(high, "ceil")}`;
  }

  /** @param {Interval} domain
   * @returns {import("./plot.js").Axis} */
  axis(domain) {
    return {
      label: this.label,
      domain,
      show: (value) => decimal(value * this.factor) + this.suffix,
    };
  }

  /** The value in a result, or its bounds if it has none.
   * @param {Pick<Result, "outputs" | "bounds">} result */
  showFrom({ outputs, bounds }) {
    if (outputs) return this.show(outputs[this.name]);
    return bounds ? this.showRange(bounds[this.name]) : "None";
  }
}

/** @param {Card} card
 * @param {string} name of an input, or else of a term or a variant */
export function inputTitle(card, name) {
  return card.input_schema.properties[name]?.title ?? (/^rs\d/.test(name) ? name : words(name));
}

/** @param {InputSchema} schema */
export function unitOf(schema) {
  const unit = schema["x-unit"] ?? "";
  return unit.replace(/^((?:pack-)?year|cigarette)\b/, "$1s").replace(/m2$/, "m²");
}

/** The steps of a short scale of whole numbers, if the artefact has a name for each.
 * @param {InputSchema} schema
 * @returns {Choice[]} */
function namedSteps({ minimum = 0, maximum = 0, "x-aliases": aliases = {} }) {
  const names = new Map(
    Object.entries(aliases)
      .reverse()
      .map(([name, value]) => [value, name]),
  );
  if (names.size !== maximum - minimum + 1) return [];
  return [...names]
    .map(([value, name]) => /** @type {Choice} */ ([value, `${value}. ${words(name)}`]))
    .sort((a, b) => Number(a[0]) - Number(b[0]));
}

/** @typedef {[value: string | number | boolean, label: string]} Choice */

/** What an input can be, unless it is a number to type.
 * @param {InputSchema} schema
 * @returns {Choice[]} */
export function choicesOf(schema) {
  if (schema.type[0] === "boolean")
    return [
      [true, "Yes"],
      [false, "No"],
    ];
  if (schema.type[0] === "integer") return namedSteps(schema);
  return (schema.enum ?? [])
    .filter((value) => value !== null)
    .map((value) => [value, words(value)]);
}

/** What a number may be, or "" if the artefact left it at the default of ±10¹².
 * @param {InputSchema} schema */
export function limitsOf({ minimum = -Infinity, maximum = Infinity }) {
  const [hasLow, hasHigh] = [minimum > -1e12, maximum < 1e12];
  if (hasLow && hasHigh) return `${minimum} to ${maximum}`;
  return hasLow ? `${minimum} or more` : hasHigh ? `up to ${maximum}` : "";
}

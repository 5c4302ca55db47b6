/** What each term of the equation added to a result. */
import { h } from "./dom.js";
import { counted, decimal, signed } from "./format.js";
import { inputTitle } from "./quantity.js";
import { badge, facts, note, part } from "./widgets.js";

const MAX_BARS = 12;

/** @typedef {[label: string, value: number]} Share */

/** Largest first, with the smallest summed so that the bars still add up.
 * @param {Share[]} shares
 * @returns {Share[]} */
function largest(shares) {
  const sorted = shares
    .filter(([, value]) => value !== 0)
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  if (sorted.length <= MAX_BARS) return sorted;
  const rest = sorted.splice(MAX_BARS - 1);
  return [...sorted, [`${rest.length} others`, rest.reduce((sum, [, value]) => sum + value, 0)]];
}

/** @param {Share[]} shares */
function barChart(shares) {
  const values = shares.map(([, value]) => value);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const length = (/** @type {number} */ value) => `${(100 * value) / (high - low)}%`;
  return h(
    "ul",
    { class: "bars" },
    shares.map(([label, value]) => {
      const bar = h("span", { class: value > 0 ? "bar raises" : "bar lowers" });
      const axis = h("span", { class: "axis" });
      bar.style.left = length(Math.min(value, 0) - low);
      bar.style.width = length(Math.abs(value));
      axis.style.left = length(-low);
      return h(
        "li",
        {},
        h("span", {}, label),
        h("span", { class: "lane" }, bar, axis),
        h("span", { class: "number" }, signed(value)),
      );
    }),
  );
}

/** @param {NonNullable<Result["pathways"]>} pathways */
function pathwaySection({ raising, lowering, others }) {
  const shares = [...raising, ...lowering].map(
    ({ name, contribution }) => /** @type {Share} */ ([name, contribution]),
  );
  if (Math.abs(others) > 1e-12) shares.push(["All others", others]);
  return part("Pathways", barChart(shares));
}

/** @param {Card} card
 * @param {Result} result */
export function contributionSections(card, { contributions, pathways }) {
  if (!contributions) return [];
  const shares = Object.entries(contributions.terms).map(
    ([name, value]) => /** @type {Share} */ ([inputTitle(card, name), value]),
  );
  if (card.kind === "criteria" && shares.every(([, value]) => value === 0 || value === 1))
    return [
      part(
        "Criteria",
        facts(
          shares.map(([label, met]) => [
            label,
            met ? badge("Met", "good") : badge("Not met", "caution"),
          ]),
        ),
      ),
    ];
  const zeros = shares.filter(([, value]) => value === 0).length;
  if (zeros === shares.length)
    return [part("What made this result", note("No answer moves it from the model’s baseline."))];
  return [
    part(
      "What made this result",
      barChart(largest(shares)),
      note(
        `Bars to the right raise the ${contributions.scale.replaceAll("_", " ")} from a baseline of ${decimal(contributions.baseline)}, and bars to the left lower it.`,
        zeros > 0 && ` ${counted(zeros, "term adds", "terms add")} nothing.`,
      ),
    ),
    pathways && pathwaySection(pathways),
  ];
}

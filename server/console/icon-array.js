/** A chance as so many people out of 100, or out of 1,000 where it is small. */
import { h, svg } from "./dom.js";
import { count } from "./format.js";

/** @param {number} people
 * @param {Interval} chance */
function howMany(people, [low, high]) {
  if (high * people < 0.5) return "Fewer than 1";
  if (low * people >= people - 0.5) return `More than ${count(people - 1)}`;
  const [fewest, most] = [low, high].map((each) => count(Math.round(each * people)));
  return fewest === most ? `About ${fewest}` : `From ${fewest} to ${most}`;
}

/** @param {import("./quantity.js").Quantity} quantity
 * @param {Interval} chance both ends are the same unless it is bounded */
export function iconArray(quantity, chance) {
  const people = chance[1] < 0.1 ? 1000 : 100;
  const rows = people === 1000 ? 20 : 5;
  const [fewest, most] = chance.map((each) => Math.round(each * people));
  /** A line of no length with round ends is a dot.
   * @param {string} look
   * @param {number} from
   * @param {number} to */
  const dots = (look, from, to) =>
    svg("path", {
      class: look,
      d: Array.from(
        { length: to - from },
        (_, i) => `M${Math.floor((from + i) / rows)} ${(from + i) % rows}h0`,
      ).join(""),
    });
  const fate =
    quantity.type === "survival"
      ? "would be alive and free of the event"
      : "would have the outcome";
  return h(
    "figure",
    { class: "icon-array" },
    svg(
      "svg",
      { viewBox: `-0.5 -0.5 ${people / rows} ${rows}`, "aria-hidden": "true" },
      dots("sure", 0, fewest),
      dots("possible", fewest, most),
      dots("spared", most, people),
    ),
    h(
      "figcaption",
      {},
      h("strong", {}, `${howMany(people, chance)} in ${count(people)}`),
      ` people with these answers ${fate}.`,
    ),
  );
}

/** Where a value lies on its output's scale, among the bands. */
import { h } from "./dom.js";
import { words } from "./format.js";
import { roundStep } from "./plot.js";

/** @import {Quantity} from "./quantity.js" */

/** The output's natural range if it has one, or else one with room around all that is drawn.
 * @param {Quantity} quantity
 * @param {number[]} values
 * @returns {Interval} */
function domainOf(quantity, values) {
  if (!quantity.isChance && quantity.ceiling < Infinity) return [0, quantity.ceiling];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const isIndex = quantity.type === "index";
  const room = (high - low) / 2 || 1;
  const from = isIndex ? low - room : 0;
  const to = isIndex ? high + room : Math.max(high * 1.2, (quantity.cuts.at(-1) ?? 1) * 1.6);
  const step = roundStep(to - from, 4);
  return [Math.floor(from / step) * step, Math.min(Math.ceil(to / step) * step, quantity.ceiling)];
}

/** The bands darken as they rise. No colour says good or bad, which an artefact does not state.
 * @param {number} index
 * @param {number} bandCount */
export function bandColour(index, bandCount) {
  const depth = bandCount > 1 ? 30 + (55 * index) / (bandCount - 1) : 30;
  return `color-mix(in srgb, var(--accent) ${depth}%, white)`;
}

/** @param {Quantity} quantity
 * @param {Interval} extent
 * @param {string[]} bandNames
 * @param {boolean} isNamed whether to say which output it is of */
export function scale(quantity, extent, bandNames, isNamed) {
  const { cuts } = quantity;
  const [start, end] = domainOf(quantity, [...extent, ...cuts]);
  /** @param {HTMLElement} element
   * @param {number} from
   * @param {number} [to] */
  const place = (element, from, to) => {
    element.style.left = `${(100 * (from - start)) / (end - start)}%`;
    if (to !== undefined) element.style.width = `${(100 * (to - from)) / (end - start)}%`;
    return element;
  };
  const edges = [start, ...cuts, end];
  const zones = edges.slice(1).map((to, i) => {
    const zone = place(h("span", { class: "zone" }), edges[i], to);
    zone.style.background = bandColour(i, cuts.length + 1);
    return zone;
  });
  const landmarks = quantity.type === "relative_risk" && cuts.length === 0 ? [1] : cuts;
  // A label that would run into the one before is left to the key.
  const ticks = [start, ...landmarks, end].filter(
    (tick, i, all) => i === 0 || tick - all[i - 1] > (end - start) / 8,
  );
  const value = quantity.showRange(extent);
  const key =
    cuts.length === 0
      ? []
      : bandNames.map((name, i) => {
          const swatch = h("i");
          swatch.style.background = bandColour(i, bandNames.length);
          return h(
            "span",
            {},
            swatch,
            words(name),
            i > 0 && `, from ${quantity.show(cuts[i - 1])}`,
          );
        });
  return h(
    "figure",
    { class: "scale" },
    h(
      "div",
      { class: "track", role: "img", "aria-label": `${quantity.label}: ${value}` },
      zones,
      place(h("span", { class: extent[0] === extent[1] ? "marker" : "marker range" }), ...extent),
      ticks.map((tick) => place(h("span", { class: "tick-label" }, quantity.show(tick)), tick)),
    ),
    h(
      "figcaption",
      { class: "key" },
      h(
        "span",
        {},
        h("i", { class: "patient" }),
        isNamed ? `${quantity.label} ${value}` : "This patient",
      ),
      key,
    ),
  );
}

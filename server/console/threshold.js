/** A list's distribution, with a threshold to move across it. */
import { labelled } from "./controls.js";
import { fill, h, svg } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { plot, roundStep } from "./plot.js";
import { note, notice } from "./widgets.js";

/** @import {ListResult} from "./list-result.js" */
/** @import {Quantity} from "./quantity.js" */

/** A value on the threshold counts, as one on a cut is in the higher band.
 * @param {Float64Array} sorted
 * @param {number} threshold */
function countAtLeast(sorted, threshold) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < threshold) low = middle + 1;
    else high = middle;
  }
  return sorted.length - low;
}

/** Drops the noise of binary arithmetic, so that a typed 1.51% is the very cut of 0.0151.
 * @param {number} value */
function tidy(value) {
  return Number(value.toPrecision(12));
}

/** Risks have a long tail, so the last bin takes the top hundredth rather than flatten the rest.
 * @param {Float64Array} sorted
 * @param {number[]} cuts */
function binEdges(sorted, cuts) {
  const low = Math.min(sorted[0], ...cuts);
  const high = Math.max(sorted[Math.ceil(0.99 * (sorted.length - 1))], ...cuts);
  const width = roundStep(high - low || Math.abs(high) || 1, 60);
  const first = Math.floor(low / width);
  return Array.from({ length: Math.floor(high / width) - first + 2 }, (_, i) =>
    tidy((first + i) * width),
  );
}

/** @param {Quantity} quantity
 * @param {Float64Array} values
 * @param {number[]} edges */
function histogram(quantity, values, edges) {
  const last = edges.length - 1;
  const from = edges.map((edge, i) =>
    i === 0 ? values.length : i === last ? 0 : countAtLeast(values, edge),
  );
  const heights = edges.slice(1).map((_, i) => from[i] - from[i + 1]);
  const tallest = Math.max(1, ...heights);
  const { element, marks, inset, x, y, line } = plot(
    `The distribution of ${counted(values.length, "result")}`,
    quantity.axis([edges[0], edges[last]]),
    { label: "Patients", domain: [0, tallest], show: count, whole: true },
    [Math.min(760, innerWidth - 70), 240],
  );
  /** @param {string} look
   * @param {number} bin
   * @param {number} height */
  const bar = (look, bin, height) =>
    svg("rect", {
      class: look,
      x: x(edges[bin]),
      y: y(height),
      width: 0.9 * (x(edges[bin + 1]) - x(edges[bin])),
      height: y(0) - y(height),
    });
  const overflows = countAtLeast(values, edges[last]) > 0;
  return {
    element,
    inset,
    caption:
      overflows &&
      note(
        `The last bar also holds everyone above it, up to ${quantity.show(values[values.length - 1])}.`,
      ),
    /** @param {number} threshold */
    draw(threshold) {
      const invited = countAtLeast(values, threshold);
      fill(
        marks,
        heights.map((height, i) => [
          bar("below", i, height),
          bar("above", i, Math.min(height, Math.max(0, invited - from[i + 1]))),
        ]),
        line("cut", [
          [threshold, 0],
          [threshold, tallest],
        ]),
      );
    },
  };
}

/** @param {Quantity} quantity
 * @param {ListResult} list with at least one value or range */
export function thresholdExplorer(quantity, { values, lows, highs, counts, unbanded }) {
  const spread = values.length > 0 ? values : highs;
  const edges = binEdges(spread, quantity.cuts);
  const chart = histogram(quantity, values, edges);
  const [min, max, step] = [edges[0], edges[edges.length - 1], (edges[1] - edges[0]) / 5].map(
    (value) => tidy(value * quantity.factor),
  );
  const slider = h("input", { type: "range", min, max, step, "aria-label": "Move the threshold" });
  // The thumb's centre, 8 pixels in from either end, lines up with the plot.
  slider.style.marginLeft = `calc(${100 * chart.inset[0]}% - 8px)`;
  slider.style.width = `calc(${100 * (1 - chart.inset[0] - chart.inset[1])}% + 16px)`;
  const box = h("input", { type: "number", step: "any" });
  const outcome = h("div", { class: "stack tight", role: "status" });

  // A high survival is no reason to invite.
  const verb = quantity.type === "survival" ? "have a survival of" : "would be invited at";

  /** @param {HTMLInputElement} source */
  const update = (source) => {
    if (!Number.isFinite(source.valueAsNumber)) return fill(outcome, note("Type a threshold."));
    (source === box ? slider : box).value = source.value;
    const threshold = tidy(source.valueAsNumber / quantity.factor);
    const invited = countAtLeast(values, threshold) + countAtLeast(lows, threshold);
    const unsettled = countAtLeast(highs, threshold) - countAtLeast(lows, threshold);
    const rows = counts.get("rows") ?? 0;
    chart.draw(threshold);
    return fill(
      outcome,
      h("div", { class: "headline" }, h("strong", {}, count(invited))),
      h(
        "p",
        {},
        `of ${counted(rows, "patient")} (${percent(invited / rows)}) ${verb} ${source.value}${quantity.suffix} or more.`,
      ),
      unsettled > 0 && note(`${count(unsettled)} more might be, depending on what is unknown.`),
    );
  };
  for (const source of [slider, box]) source.addEventListener("input", () => update(source));
  const start = quantity.cuts.at(-1) ?? Number(spread[spread.length >> 1].toPrecision(2));
  box.value = String(tidy(start * quantity.factor));
  update(box);
  return h(
    "div",
    { class: "explorer" },
    h("div", {}, chart.element, slider, chart.caption),
    h(
      "div",
      { class: "stack" },
      labelled(quantity.isChance ? "Threshold (%)" : "Threshold", box),
      outcome,
      quantity.cuts.length > 0 &&
        unbanded > 0 &&
        notice(
          "caution",
          `The band was withheld from ${counted(unbanded, "patient")}.`,
          "They are counted by their number here, but the model’s cuts do not hold for them.",
        ),
      note("Moving it changes no result and no band."),
    ),
  );
}

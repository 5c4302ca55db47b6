/** The axes and grid that every plot is drawn on. */
import { h, svg, uniqueId } from "./dom.js";

/** @typedef {{label: string, domain: Interval, show: (value: number) => string, whole?: boolean}} Axis */

/** The least of 1, 2 or 5 times a power of ten that cuts a length into at most so many parts.
 * @param {number} length
 * @param {number} parts */
export function roundStep(length, parts) {
  const power = 10 ** Math.floor(Math.log10(length / parts));
  return power * ([1, 2, 5].find((factor) => factor * power * parts >= length * (1 - 1e-9)) ?? 10);
}

/** @param {Axis} axis */
function ticksOf({ domain: [low, high], whole }) {
  const step = Math.max(roundStep(high - low, 5), whole ? 1 : 0);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from(
    { length: Math.floor(high / step + 1e-9) - first + 1 },
    (_, i) => (first + i) * step,
  );
}

/** @param {string} description for a screen reader
 * @param {Axis} across
 * @param {Axis} up
 * @param {[width: number, height: number]} [size] */
export function plot(description, across, up, [width, height] = [380, 330]) {
  const [left, right, top, bottom] = [56, width - 16, 22, height - 40];
  /** @param {Axis} axis
   * @param {number} from
   * @param {number} to */
  const projection =
    ({ domain: [low, high] }, from, to) =>
    (/** @type {number} */ value) =>
      from + (to - from) * ((value - low) / (high - low || 1));
  const [x, y] = [projection(across, left, right), projection(up, bottom, top)];
  const clip = svg(
    "clipPath",
    { id: uniqueId() },
    svg("rect", { x: left - 4, y: top - 4, width: right - left + 8, height: bottom - top + 8 }),
  );
  const marks = svg("g", { "clip-path": `url(#${clip.id})` });
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    ticksOf(up).map((tick) => [
      svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, up.show(tick)),
    ]),
    ticksOf(across).map((tick) =>
      svg("text", { x: x(tick), y: bottom + 17, "text-anchor": "middle" }, across.show(tick)),
    ),
    svg("text", { x: 0, y: 9 }, up.label),
    svg("text", { x: (left + right) / 2, y: height - 3, "text-anchor": "middle" }, across.label),
    clip,
    marks,
  );
  return {
    element: h("figure", { class: "plot" }, picture),
    marks,
    /** The shares of the width that lie left and right of the plotted area. */
    inset: [left / width, 1 - right / width],
    x,
    y,
    /** @param {string} look
     * @param {[number, number][]} points */
    line: (look, points) =>
      svg("path", { class: look, d: `M${points.map(([a, b]) => `${x(a)} ${y(b)}`).join("L")}` }),
  };
}

/** A validation's figures and plots. The service computes them all. */
import { fill, h, svg } from "./dom.js";
import { count, decimal, percent, words } from "./format.js";
import { plot } from "./plot.js";
import { bullets, note, notice, table } from "./widgets.js";

/** @import {Quantity} from "./quantity.js" */
/** @import {Axis} from "./plot.js" */

const SERIES_LOOKS = ["first", "second", "third"];

/** @param {string} label
 * @param {number} [top]
 * @returns {Axis} */
function shareAxis(label, top = 1) {
  return { label, domain: [0, top], show: percent };
}

/** @param {number[]} xs
 * @param {number[]} ys
 * @returns {[number, number][]} */
function zip(xs, ys) {
  return xs.map((x, i) => [x, ys[i]]);
}

/** Draws the series, each with its own colour and dashes, and their key.
 * @param {ReturnType<typeof plot>} chart
 * @param {string} title
 * @param {[label: string, points: [number, number][]][]} series */
function finish(chart, title, series) {
  const look = (/** @type {number} */ i) => `curve ${SERIES_LOOKS[i % SERIES_LOOKS.length]}`;
  chart.marks.append(...series.map(([, points], i) => chart.line(look(i), points)));
  const key = series.map(([label], i) =>
    h(
      "span",
      {},
      svg(
        "svg",
        { viewBox: "0 0 24 8", "aria-hidden": "true" },
        svg("path", { class: look(i), d: "M0 4H24" }),
      ),
      label,
    ),
  );
  chart.element.prepend(h("figcaption", {}, h("strong", {}, title)));
  chart.element.append(h("div", { class: "key" }, key));
  return chart.element;
}

/** @param {NonNullable<Statistics["roc"]>} roc
 * @param {Statistics["comparison"]} comparison */
function rocPlot(roc, comparison) {
  const chart = plot("ROC curve", shareAxis("Controls flagged"), shareAxis("Cases found"));
  const points = (/** @type {typeof roc} */ curve) =>
    zip(curve.false_positive_rate, curve.sensitivity);
  fill(
    chart.marks,
    chart.line("reference", [
      [0, 0],
      [1, 1],
    ]),
  );
  /** @type {Parameters<typeof finish>[2]} */
  const series = [["This version", points(roc)]];
  if (comparison?.roc) series.push([comparison.against.label, points(comparison.roc)]);
  return finish(chart, "Discrimination", series);
}

/** @param {NonNullable<NonNullable<Statistics["calibration"]>["groups"]>} groups */
function calibrationPlot(groups) {
  const seen = groups.flatMap(({ predicted, observed }) =>
    observed ? [{ predicted, ...observed }] : [],
  );
  const highest = Math.max(
    1e-6,
    ...seen.flatMap(({ predicted, value, ci }) => [predicted, ci?.[1] ?? value]),
  );
  const top = Math.min(1, highest * 1.05);
  const chart = plot(
    "Observed against predicted risk, by group",
    shareAxis("Predicted", top),
    shareAxis("Observed", top),
  );
  fill(
    chart.marks,
    chart.line("reference", [
      [0, 0],
      [top, top],
    ]),
    seen.map(({ predicted, value, ci }) => [
      ci && chart.line("whisker", zip([predicted, predicted], [ci[0] ?? 0, ci[1] ?? 1])),
      svg("circle", { class: "point", cx: chart.x(predicted), cy: chart.y(value), r: 3.5 }),
    ]),
  );
  chart.element.append(
    note("Groups by risk, with 95% intervals. On the diagonal, the prediction was right."),
  );
  return finish(chart, "Calibration", []);
}

/** @param {NonNullable<Statistics["density"]>} density
 * @param {Quantity} quantity */
function densityPlot({ edges, cases, controls }, quantity) {
  const chart = plot(
    "The results of cases and of controls",
    quantity.axis([edges[0], edges[edges.length - 1]]),
    shareAxis("Share of the group", Math.max(...cases, ...controls)),
  );
  const outline = (/** @type {number[]} */ shares) =>
    shares.flatMap((share, i) => zip([edges[i], edges[i + 1]], [share, share]));
  return finish(chart, "Distribution", [
    ["Controls", outline(controls)],
    ["Cases", outline(cases)],
  ]);
}

/** @param {NonNullable<Statistics["net_benefit"]>} benefit */
function benefitPlot({ thresholds, score, treat_all }) {
  const top = Math.max(1e-6, ...score, ...treat_all);
  const chart = plot(
    "Net benefit at each threshold",
    shareAxis("Threshold", Math.max(...thresholds)),
    { label: "Net benefit", domain: [-top / 5, top], show: decimal },
  );
  return finish(chart, "Decision curve", [
    ["Follow the model", zip(thresholds, score)],
    ["Invite everyone", zip(thresholds, treat_all)],
  ]);
}

/** @param {SurvivalGroup[]} groups
 * @param {string} timeLabel */
function survivalPlot(groups, timeLabel) {
  const end = Math.max(...groups.map(({ curve }) => curve.time.at(-1) ?? 0));
  const chart = plot(
    "Kaplan-Meier curves",
    { label: timeLabel, domain: [0, end || 1], show: decimal },
    shareAxis("Free of the event"),
  );
  return finish(
    chart,
    "Survival",
    groups.map(({ name, n, curve: { time, survival } }) => [
      `${words(name)} (${count(n)})`,
      time.flatMap((at, i) => zip([at, at], [survival[i - 1] ?? 1, survival[i]])),
    ]),
  );
}

/** @param {Statistics} statistics */
function estimateTable({ auc, c_index, calibration, comparison }) {
  const other = comparison?.against.label;
  /** @type {[string, Estimate | null | undefined, string][]} */
  const measures = [
    ["AUC", auc, "0.5 is chance, and 1 is perfect."],
    ["Harrell’s C", c_index, "The same, over all of follow-up."],
    [
      "Observed over expected",
      calibration?.observed_over_expected,
      "Above 1, the risks are too low.",
    ],
    ["Calibration slope", calibration?.slope, "Below 1, the risks are too extreme."],
    ["Brier score", calibration?.brier, "Lower is better."],
    [`AUC of ${other}`, comparison?.auc, "On the same patients."],
    ["Gain in AUC", comparison?.auc_difference, `This version less ${other}.`],
  ];
  const rows = measures.flatMap(([name, estimate, reading]) =>
    estimate
      ? [
          [
            [name, note(reading)],
            decimal(estimate.value),
            estimate.ci?.map((end) => (end === null ? "no limit" : decimal(end))).join(" to "),
          ],
        ]
      : [],
  );
  return rows.length > 0 && table("Measures", ["Measure", "#Estimate", "#95% interval"], rows);
}

/** @param {Statistics} statistics
 * @param {Quantity} quantity
 * @param {string} timeLabel what follow-up is counted in */
export function statisticsSections(statistics, quantity, timeLabel) {
  const { roc, comparison, calibration, density, net_benefit, survival, warnings, omitted } =
    statistics;
  const groups = (survival?.bands ?? survival?.tertiles)?.groups;
  return [
    warnings.length > 0 &&
      notice(
        "caution",
        "Read these figures with care.",
        bullets(warnings.map(({ detail }) => detail)),
      ),
    estimateTable(statistics),
    h(
      "div",
      { class: "plots" },
      roc && rocPlot(roc, comparison),
      calibration?.groups && calibrationPlot(calibration.groups),
      density && densityPlot(density, quantity),
      net_benefit && benefitPlot(net_benefit),
      groups && survivalPlot(groups, timeLabel),
    ),
    ...omitted.map(({ detail }) => note(detail)),
  ];
}

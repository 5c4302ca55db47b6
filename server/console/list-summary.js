/** What a scored list came to. */
import { h } from "./dom.js";
import { count, counted, percent, words } from "./format.js";
import { inputTitle, Quantity } from "./quantity.js";
import { bandColour } from "./scale.js";
import { thresholdExplorer } from "./threshold.js";
import { code, evidenceNotice, note, notice, panel, part, table, tiles } from "./widgets.js";

/** @import {ListResult} from "./list-result.js" */

/** @param {Map<string, number>} bands
 * @param {number} rows */
function bandBars(bands, rows) {
  const unbanded = [...bands.values()].reduce((left, value) => left - value, rows);
  /** @param {string} label
   * @param {number} value
   * @param {string} colour */
  const line = (label, value, colour) => {
    const bar = h("span", { class: "bar" });
    bar.style.width = `${(100 * value) / rows}%`;
    bar.style.background = colour;
    return h(
      "li",
      {},
      h("span", {}, label),
      h("span", { class: "lane" }, bar),
      h("span", { class: "number" }, `${count(value)} (${percent(value / rows, 2)})`),
    );
  };
  return h(
    "ul",
    { class: "bars" },
    [...bands].map(([name, value], i) => line(words(name), value, bandColour(i, bands.size))),
    unbanded > 0 && line("No band", unbanded, "var(--line)"),
  );
}

/** @param {Card} card
 * @param {Map<string, number>} questions */
function questionTable(card, questions) {
  return table(
    "What to ask",
    ["First question", "#Patients"],
    [...questions]
      .sort((a, b) => b[1] - a[1])
      .map(([name, patients]) => [
        card.input_schema.properties[name]?.["x-question"] ?? inputTitle(card, name),
        count(patients),
      ]),
  );
}

/** @param {Card} card
 * @param {ListResult} list
 * @param {HTMLElement} download */
export function listSummary(card, list, download) {
  const counts = (/** @type {string} */ name) => list.counts.get(name) ?? 0;
  const hasSpread = card.kind !== "criteria" && list.values.length + list.highs.length > 0;
  return panel(
    "Results",
    evidenceNotice(card.evidence),
    tiles([
      ["Patients", count(counts("rows"))],
      [
        counts("estimated") ? `Scored (${count(counts("estimated"))} estimated)` : "Scored",
        count(counts("scored") + counts("estimated")),
      ],
      ["Only a range", count(counts("bounded"))],
      ["Model not for them", count(counts("not_applicable"))],
      ["Rows with errors", count(counts("invalid"))],
    ]),
    list.warned > 0 &&
      notice(
        "caution",
        `${counted(list.warned, "result has", "results have")} a warning.`,
        "The download gives each one.",
      ),
    h(
      "div",
      { class: "actions" },
      download,
      note("Batch ", code(list.id), ` · ${card.name}, version ${card.version}`),
    ),
    hasSpread && part("Trying a threshold", thresholdExplorer(Quantity.banded(card), list)),
    list.bands.size > 0 &&
      counts("rows") > 0 &&
      part("By band", bandBars(list.bands, counts("rows"))),
    list.questions.size > 0 && part("What to ask", questionTable(card, list.questions)),
    list.refusals.length > 0 &&
      part(
        "Rows with errors",
        table(
          "Rows with errors",
          ["Patient", "What is wrong"],
          list.refusals.map(({ subject, message }) => [subject, message]),
        ),
        counts("invalid") > list.refusals.length &&
          note(`The download has all ${count(counts("invalid"))}.`),
      ),
  );
}

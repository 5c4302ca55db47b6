/** Validates a version on a cohort whose outcomes are known. */
import { call, path, send } from "./client.js";
import { columnMatcher } from "./column-matcher.js";
import { button, dropZone, form, labelled, Outlet, select, submitButton } from "./controls.js";
import { h, saveFile } from "./dom.js";
import { count, counted, words } from "./format.js";
import { Quantity } from "./quantity.js";
import { statisticsSections } from "./statistics.js";
import { bullets, note, notice, panel, part, tiles } from "./widgets.js";

/** Each is named as the query parameter that it gives.
 * @param {PreviewColumn[]} columns */
function outcomeControls(columns) {
  /** @type {[string, string][]} */
  const names = columns.filter(({ name }) => name).map(({ name }) => [name, name]);
  const controls = {
    outcome: select([["", "Choose…"], ...names]),
    case: h("input", { type: "text", placeholder: "1, or yes" }),
    time: select([["", "None"], ...names]),
    time_unit: select([
      ["", "As its heading says"],
      ["days", "Days"],
      ["weeks", "Weeks"],
      ["months", "Months"],
      ["years", "Years"],
    ]),
    design: select([
      ["cohort", "Cohort"],
      ["case-control", "Case-control"],
    ]),
  };
  controls.outcome.required = true;
  return controls;
}

/** @param {Card} card
 * @param {Evaluation} evaluation
 * @param {string} timeLabel
 * @param {() => Promise<null>} saveReport */
function evaluationPanel(card, evaluation, timeLabel, saveReport) {
  const { n, cases, events, rows } = evaluation;
  const leftOut = rows.left_out.reduce((sum, each) => sum + each.count, 0);
  const download = new Outlet();
  return panel(
    `How version ${card.version} did`,
    tiles([
      ["Patients", count(n)],
      ["With the outcome", count(events ?? cases ?? 0)],
      ["Rows left out", count(leftOut)],
    ]),
    leftOut > 0 &&
      notice(
        "caution",
        "Some rows were left out.",
        bullets(rows.left_out.map((each) => `${counted(each.count, "row")}: ${each.reason}`)),
      ),
    statisticsSections(evaluation, Quantity.evaluated(card), timeLabel),
    h(
      "div",
      { class: "actions" },
      button("Download the full report", () => download.answer(saveReport)),
    ),
    download.element,
  );
}

/** @param {Card} card
 * @param {number | null} active the version to compare with, unless it is this one
 * @param {File} file
 * @param {Outlet} results */
async function cohortPanel(card, active, file, results) {
  const matcher = await columnMatcher(card, file, { withSubject: false });
  const controls = outcomeControls(matcher.columns);
  const submit = () =>
    results.answer(async () => {
      const query = new URLSearchParams(matcher.query());
      query.set("version", String(card.version));
      if (active && active !== card.version) query.set("against_version", String(active));
      for (const [name, { value }] of Object.entries(controls)) if (value) query.set(name, value);
      const target = `${path`v1/models/${card.name}/evaluate`}?${query}`;
      const options = { body: file, headers: { "Content-Type": "text/csv" } };
      const timeLabel = words(controls.time_unit.value || controls.time.value);
      return evaluationPanel(card, await call("POST", target, options), timeLabel, async () => {
        saveFile(
          (await send("POST", `${target}&format=html`, options)).blob,
          `${card.name}-validation.html`,
        );
        return null;
      });
    });
  const questions = form(
    submit,
    matcher.element,
    part(
      "The outcome",
      h(
        "div",
        { class: "form-grid" },
        labelled("Outcome column", controls.outcome),
        labelled("Value that marks a case", controls.case),
        labelled("Follow-up column", controls.time),
        labelled("Follow-up is in", controls.time_unit),
        labelled("Study design", controls.design),
      ),
    ),
    h("div", { class: "actions" }, submitButton("Validate")),
  );
  questions.addEventListener("input", () => results.show());
  return panel("Match the columns", questions);
}

/** @param {Card} card
 * @param {number | null} active */
export function validationSections(card, active) {
  if (card.genetics)
    return [
      notice(
        "info",
        "This model reads genotypes.",
        "Score the cohort under Lists, add its outcomes to the result, and give that to oncorisk evaluate.",
      ),
    ];
  const [matching, results] = [new Outlet(), new Outlet()];
  const zone = dropZone(
    "Drop a CSV file, or choose one",
    "The model’s inputs, and a column that says who had the outcome",
    (file) => {
      results.show();
      matching.show();
      matching.answer(() => cohortPanel(card, active, file, results));
    },
  );
  return [
    panel(
      `Validate version ${card.version} on a cohort`,
      zone.element,
      note("Nothing of the file is kept."),
    ),
    matching.element,
    results.element,
  ];
}

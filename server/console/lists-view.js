/** Scores a list of patients from a file. */
import { path, send } from "./client.js";
import { columnMatcher } from "./column-matcher.js";
import { button, dropZone, form, Outlet, submitButton } from "./controls.js";
import { fill, h, saveFile } from "./dom.js";
import { counted, percent } from "./format.js";
import { readListResult } from "./list-result.js";
import { listSummary } from "./list-summary.js";
import { withModelPicker } from "./model-picker.js";
import { isMainInput } from "./patient-form.js";
import { Quantity } from "./quantity.js";
import { evidenceNotice, note, notice, panel } from "./widgets.js";

/** The right heading and one patient, to start a list from.
 * @param {Card} card */
function saveTemplate(card) {
  const names = Object.keys(card.input_schema.properties).filter((name) => isMainInput(card, name));
  const example = new Map(Object.entries(card.example.inputs));
  const cell = (/** @type {unknown} */ value) =>
    typeof value === "string"
      ? `"${value.replace(/^[=+@\t\r-]/, "'$&").replaceAll('"', '""')}"`
      : (value ?? "");
  const rows = [
    ["subject", ...names],
    ["example", ...names.map((name) => example.get(name))],
  ];
  saveFile(
    new Blob(rows.map((row) => `${row.map(cell).join(",")}\n`)),
    `${card.name}-template.csv`,
  );
}

/** @param {() => void} onCancel */
function progressPanel(onCancel) {
  const stage = h("p", { role: "status" }, "Sending the list…");
  const bar = h("progress", { "aria-label": "Progress" });
  const share = note();
  return {
    element: panel(
      "Scoring",
      stage,
      bar,
      share,
      h("div", { class: "actions" }, button("Cancel", onCancel)),
    ),
    /** @param {string} text
     * @param {number} [fraction] */
    report(text, fraction) {
      if (stage.textContent !== text) fill(stage, text);
      fill(share, fraction !== undefined && percent(fraction, 1));
      if (fraction === undefined) bar.removeAttribute("value");
      else bar.value = fraction;
    },
  };
}

/** @param {Card} card
 * @param {File} file
 * @param {Outlet} results */
async function matchingPanel(card, file, results) {
  const matcher = await columnMatcher(card, file);
  /** The same file, read the same way, keeps its key, so a retry records no patient twice. */
  const retryKeys = new Map();

  const submit = () => {
    if (results.isBusy) return;
    const query = matcher.query();
    if (!retryKeys.has(query))
      retryKeys.set(query, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    const progress = progressPanel(() =>
      results.show(
        notice(
          "info",
          "Cancelled.",
          "Rows that were already scored stay in the audit log. Score the list again to finish it.",
        ),
      ),
    );
    results.show(progress.element);
    progress.element.scrollIntoView({ block: "nearest" });
    results.answer(async (signal) => {
      const reply = await send("POST", `${path`v1/models/${card.name}/batch`}?${query}`, {
        body: file,
        headers: { "Content-Type": "text/csv", "Idempotency-Key": retryKeys.get(query) },
        signal,
        onProgress: (stage, fraction) => {
          if (stage === "receiving") progress.report("Fetching the results…", fraction);
          else if (fraction < 1) progress.report("Sending the list…", fraction);
          else progress.report("Scoring, and recording each row…");
        },
      });
      const list = await readListResult(reply, Quantity.banded(card).name, (rows, fraction) => {
        signal.throwIfAborted();
        progress.report(`Reading the results of ${counted(rows, "patient")}…`, fraction);
      });
      if (list.version !== card.version && list.counts.get("rows"))
        throw new Error(
          `Version ${list.version} of the model is now the active one. Reload the page, and score the list again.`,
        );
      const save = () =>
        saveFile(reply.blob, `${file.name.replace(/(\.\w{2,3})+$/, "")}-${card.name}.csv`);
      return listSummary(card, list, button("Download the results", save, "primary"));
    });
  };
  matcher.element.addEventListener("input", () => results.show());
  return panel(
    "Match the columns",
    form(submit, matcher.element, h("div", { class: "actions" }, submitButton("Score the list"))),
  );
}

/** @param {Card} card */
function listScorer(card) {
  if (card.genetics)
    return notice(
      "info",
      "This model reads genotypes.",
      "Score one patient’s file under Score, or a cohort’s VCF with the oncorisk command.",
    );
  const [matching, results] = [new Outlet(), new Outlet()];
  const zone = dropZone(
    "Drop a CSV file, or choose one",
    "One patient a row, with any usual separator. A blank cell is unknown.",
    (file) => {
      results.show();
      matching.show();
      matching.answer(() => matchingPanel(card, file, results));
    },
  );
  return [
    evidenceNotice(card.evidence),
    panel(
      "Choose a list",
      zone.element,
      note(
        "No list yet? ",
        button("Download a template", () => saveTemplate(card), "link"),
      ),
    ),
    matching.element,
    results.element,
  ];
}

/** @param {string[]} parts */
export function listsView([model]) {
  const lead = "Score many patients at once, and see whom a threshold would invite.";
  return withModelPicker({ name: "lists", title: "Score a list", lead, view: listScorer }, model);
}

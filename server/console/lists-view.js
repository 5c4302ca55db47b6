/** Scores a list of patients from a file. */
import { columnInputs, columnMatcher } from "./column-matcher.js";
import { button, dropZone, form, Outlet, submitButton } from "./controls.js";
import { h, saveFile } from "./dom.js";
import { genotypeOptions } from "./genotype-field.js";
import { runList } from "./list-run.js";
import { withModelPicker } from "./model-picker.js";
import { isMainInput } from "./patient-form.js";
import { evidenceNotice, note, panel } from "./widgets.js";

/** The right heading and one patient, to start a list from.
 * @param {Card} card */
function saveTemplate(card) {
  const names = columnInputs(card).filter((name) => isMainInput(card, name));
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

/** A genetic model needs the genotypes, and a table only for any other inputs.
 * @typedef {{table?: File, genotypes?: File}} ListFiles */

/** @param {ListFiles} files */
function formOf({ table, genotypes }) {
  const body = new FormData();
  if (genotypes) body.append("genotypes", genotypes, "genotypes");
  if (table) body.append("covariates", table, "covariates");
  return body;
}

/** @param {Card} card
 * @param {ListFiles} files
 * @param {Outlet} results */
async function readingPanel(card, files, results) {
  const main = card.genetics ? files.genotypes : files.table;
  if (!main) return null;
  const matcher = files.table && (await columnMatcher(card, files.table));
  const options = card.genetics && genotypeOptions({ withSample: false });
  /** The same files, read the same way, keep their key, so a retry records no patient twice. */
  const retryKeys = new Map();
  const submit = () => {
    const query = String(
      new URLSearchParams([...(matcher?.query() ?? []), ...Object.entries(options?.read() ?? {})]),
    );
    if (!retryKeys.has(query))
      retryKeys.set(query, crypto.getRandomValues(new Uint32Array(4)).join("-"));
    const body = card.genetics ? formOf(files) : main;
    runList(card, { name: main.name, body, query, retryKey: retryKeys.get(query) }, results);
  };
  const questions = form(
    submit,
    matcher?.element,
    options?.element,
    h("div", { class: "actions" }, submitButton("Score the list")),
  );
  questions.addEventListener("input", () => results.show());
  return panel(matcher ? "Match the columns" : "Ready to score", questions);
}

/** @param {Card} card */
function listScorer(card) {
  const [reading, results] = [new Outlet(), new Outlet()];
  /** @type {ListFiles} */
  const files = {};
  /** @param {keyof ListFiles} kind
   * @param {string} prompt
   * @param {string} hint */
  const zone = (kind, prompt, hint) =>
    dropZone(prompt, hint, (file) => {
      files[kind] = file;
      results.show();
      reading.show();
      reading.answer(() => readingPanel(card, { ...files }, results));
    }).element;
  const zones = card.genetics
    ? h(
        "div",
        { class: "columns" },
        zone(
          "genotypes",
          "Drop the cohort’s genotypes, or choose them",
          "A VCF or BCF, with a sample for each patient",
        ),
        zone(
          "table",
          "Add a CSV file of any other inputs",
          "One patient a row, with the sample’s id as the reference",
        ),
      )
    : zone(
        "table",
        "Drop a CSV file, or choose one",
        "One patient a row, with any usual separator. A blank cell is unknown.",
      );
  return [
    evidenceNotice(card.evidence),
    panel(
      "Choose a list",
      zones,
      note(
        "No list yet? ",
        button("Download a template", () => saveTemplate(card), "link"),
      ),
    ),
    reading.element,
    results.element,
  ];
}

/** @param {string[]} parts */
export function listsView([model]) {
  const lead = "Score many patients at once, and see whom a threshold would invite.";
  return withModelPicker({ name: "lists", title: "Score a list", lead, view: listScorer }, model);
}

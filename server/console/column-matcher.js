/** Says which column of a file feeds each input. The service reads the file, as it will to score. */
import { call, path } from "./client.js";
import { labelled, Outlet, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { isMainInput } from "./patient-form.js";
import { choicesOf, inputTitle, limitsOf, unitOf } from "./quantity.js";
import { badge, note, table } from "./widgets.js";

const PREVIEW_BYTES = 1 << 20;
const [NO_COLUMN, ALL_UNKNOWN] = ["none", "unknown"];

/** @param {Card} card
 * @param {File} file
 * @param {string[][]} options
 * @returns {Promise<Preview>} */
function preview(card, file, options) {
  const query = new URLSearchParams([["version", String(card.version)], ...options]);
  const target = `${path`v1/models/${card.name}/batch/preview`}?${query}`;
  return call("POST", target, { body: file.slice(0, PREVIEW_BYTES, "application/octet-stream") });
}

/** The inputs that a column can give, with the main ones first.
 * @param {Card} card */
export function columnInputs(card) {
  return Object.keys(card.input_schema.properties)
    .filter((name) => !(card.genetics && name === "genotypes"))
    .sort((a, b) => Number(isMainInput(card, b)) - Number(isMainInput(card, a)));
}

/** One input's row: a menu of columns, what the chosen one holds, and what its odd values mean.
 * @param {Card} card
 * @param {string} name
 * @param {PreviewColumn[]} columns */
function inputRow(card, name, columns) {
  /** @type {InputSchema | undefined} */
  const schema = card.input_schema.properties[name];
  const title = schema ? inputTitle(card, name) : "Patient reference";
  const found = columns.findIndex((column) => column.input === name);
  /** @type {[string, string][]} */
  const options = columns.map((column, i) => [String(i), column.name || `Column ${i + 1}`]);
  // The service reads a column of the input's own name, unless it is told of another.
  if (found < 0) options.unshift([NO_COLUMN, "Not in the file"]);
  if (schema) options.push([ALL_UNKNOWN, "Unknown for everyone"]);
  const menu = select(options, found < 0 ? NO_COLUMN : String(found));
  menu.ariaLabel = `Column for ${title}`;
  const contents = h("div", { class: "stack tight" });
  /** @type {Map<string, HTMLSelectElement>} */
  const meanings = new Map();
  const chosen = () => columns.at(/^\d/.test(menu.value) ? Number(menu.value) : columns.length);
  const isCoded = schema && choicesOf(schema).length > 0;

  /** @param {string} written
   * @param {string} otherwise */
  const meaningMenu = (written, otherwise) => {
    const choices = schema ? choicesOf(schema) : [];
    const meaning =
      meanings.get(written) ??
      select([
        ["", otherwise],
        ...choices.map(
          ([value, label]) => /** @type {[string, string]} */ ([String(value), label]),
        ),
        ["NA", "Unknown"],
      ]);
    meanings.set(written, meaning);
    return labelled(`${title} “${written}” means`, meaning);
  };
  /** @param {string} code */
  const faceValue = (code) => {
    const choice = schema && choicesOf(schema).find(([value]) => Number(value) === Number(code));
    return choice ? `${choice[1]}, as written` : "As written";
  };
  /** Where a code is refused, as 2 for a yes, the column's other codes may not be ours either.
   * @param {PreviewColumn} column */
  const meaningMenus = ({ values, refused }) => {
    const isCode = (/** @type {string} */ written) => /^\d/.test(written);
    const doubtful = refused.some(isCode)
      ? values.filter((each) => isCode(each) && !refused.includes(each))
      : [];
    return [
      ...refused.map((written) => meaningMenu(written, "An error in that row")),
      ...doubtful.map((written) => meaningMenu(written, faceValue(written))),
    ];
  };
  menu.addEventListener("input", () => meanings.clear());

  return {
    menu,
    cells: [
      [title, schema && note([limitsOf(schema), unitOf(schema)].join(" ").trim())],
      menu,
      contents,
    ],

    /** @param {PreviewColumn[]} read as the present choices have them */
    update(read) {
      const column = chosen() && read[Number(menu.value)];
      const refused = column?.input === name ? column.refused : [];
      const isLacking = menu.value === NO_COLUMN && card.input_schema.required.includes(name);
      fill(
        contents,
        isLacking && h("div", {}, badge("Needs a column", "danger")),
        column && note(column.values.slice(0, 5).join(" · ")),
        column &&
          refused.length > 0 &&
          (isCoded
            ? h("div", { class: "form-grid" }, meaningMenus(column))
            : h(
                "div",
                {},
                badge("Will be refused", "caution"),
                " ",
                refused.slice(0, 5).join(" · "),
              )),
      );
    },

    /** A column is named only where the service would not find it, to keep the address short.
     * @param {HTMLSelectElement[]} menus of every row
     * @returns {string[][]} */
    source(menus) {
      if (menu.value === ALL_UNKNOWN) return [["set", `${name}=NA`]];
      const column = chosen();
      const isFound =
        columns.every((each) => (each.input === name) === (each === column)) &&
        menus.every((each) => each === menu || each.value !== menu.value);
      return column && !isFound ? [["column", `${name}=${column.name}`]] : [];
    },

    translations() {
      return [...meanings]
        .filter(([, { value }]) => value)
        .map(([written, { value }]) => ["value", `${name}:${written}=${value}`]);
    },
  };
}

/** @param {Card} card
 * @param {File} file */
export async function columnMatcher(card, file, { withSubject = true } = {}) {
  const { format, columns } = await preview(card, file, []);
  if (format !== "csv")
    throw new Error("This file is NDJSON. The console takes CSV; the oncorisk command takes both.");
  const names = [...(withSubject ? ["subject"] : []), ...columnInputs(card)];
  const rows = names.map((name) => inputRow(card, name, columns));
  const menus = rows.map((row) => row.menu);
  const missing = h("input", { type: "text", placeholder: "Such as -9 or 999" });
  const decimalMark = select([
    ["", "As the file shows"],
    ["point", "A point: 27.5"],
    ["comma", "A comma: 27,5"],
  ]);
  const reading = () => [
    ...rows.flatMap((row) => row.source(menus)),
    ...(missing.value.trim() ? [["missing", missing.value.trim()]] : []),
    ...(decimalMark.value ? [["decimal", decimalMark.value]] : []),
  ];

  const unused = new Outlet();
  /** @param {PreviewColumn[]} read */
  const update = (read) => {
    for (const row of rows) row.update(read);
    const left = read.filter((column) => !column.input && column.name).map((column) => column.name);
    return left.length > 0 && note(`Other columns: ${left.join(", ")}.`);
  };
  const readAgain = () =>
    unused.load(async (signal) => {
      const read = await preview(card, file, reading());
      signal.throwIfAborted();
      return update(read.columns);
    });
  for (const control of [missing, decimalMark, ...menus])
    control.addEventListener("change", readAgain);
  unused.show(update(columns));

  return {
    element: h(
      "div",
      { class: "stack" },
      table(
        "Columns",
        ["The model’s input", "Your column", "What it holds"],
        rows.map((row) => row.cells),
      ),
      unused.element,
      h(
        "div",
        { class: "form-grid reading" },
        labelled("Another code for unknown", missing),
        labelled("Decimal mark", decimalMark),
      ),
    ),
    query: () => [...reading(), ...rows.flatMap((row) => row.translations())],
    columns,
  };
}

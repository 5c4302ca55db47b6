/** Opens one audit entry, or the result that it holds, and replays that. */
import { call, getCard, path } from "./client.js";
import { button, Outlet, openDialog } from "./controls.js";
import { h } from "./dom.js";
import { moment, plain, words } from "./format.js";
import { choicesOf, inputTitle, unitOf } from "./quantity.js";
import { resultSections } from "./result.js";
import { badge, code, facts, note, notice, part } from "./widgets.js";

/** The statuses that only a result has.
 * @type {Map<string, import("./widgets.js").Tone>} */
const RESULT_TONES = new Map([
  ["scored", "good"],
  ["estimated", "info"],
  ["bounded", "info"],
  ["not_applicable", "caution"],
  ["invalid", "danger"],
]);

/** @param {string} status */
export function statusBadge(status) {
  const isFailure = ["refused", "failed", "aborted"].includes(status);
  return badge(words(status), RESULT_TONES.get(status) ?? (isFailure ? "danger" : "neutral"));
}

/** @param {InputSchema | undefined} schema
 * @param {unknown} value */
function showAnswer(schema, value) {
  if (value === null) return "Unknown";
  if (!schema?.type || typeof value === "object") return code(plain(value));
  return (
    choicesOf(schema).find(([choice]) => choice === value)?.[1] ?? `${value} ${unitOf(schema)}`
  );
}

/** @param {string} id */
async function replay(id) {
  /** @type {Replay} */
  const { identical, replayed } = await call("POST", path`v1/scores/${id}/replay`);
  if (identical)
    return notice(
      "good",
      "Identical.",
      "The same version gives the same result today, bit for bit.",
    );
  const { status, outputs, bounds, band } = replayed;
  return notice(
    "danger",
    "The replay differs from the record.",
    h("pre", {}, JSON.stringify({ status, outputs, bounds, band }, null, 2)),
  );
}

/** @param {string} id */
async function pastResult(id) {
  /** @type {PastResult} */
  const result = await call("GET", path`v1/scores/${id}`);
  const card = await getCard(result.model, result.version);
  const replayed = new Outlet();
  return [
    facts([
      ["Patient", result.subject],
      ["Model", card.title],
      ["Client", result.client],
      ["Asked by", result.user],
    ]),
    ...resultSections(card, result),
    part(
      "Answers given",
      facts(
        Object.entries(result.inputs).map(([name, value]) => [
          inputTitle(card, name),
          showAnswer(card.input_schema.properties[name], value),
        ]),
      ),
    ),
    result.status !== "invalid" &&
      part(
        "Replay",
        h(
          "div",
          { class: "actions" },
          button("Replay", () => replayed.answer(() => replay(id))),
          note(`Computes it again on version ${result.version}, and compares.`),
        ),
        replayed.element,
      ),
  ];
}

/** @param {string} id */
export function openResult(id) {
  const outlet = new Outlet();
  openDialog(`Entry ${Number.parseInt(id, 10)}`, outlet.element);
  outlet.load(() => pastResult(id));
}

/** Patient data is read only on request, since each read is logged.
 * @param {AuditEntry} entry */
export function openEntry(entry) {
  const outlet = new Outlet();
  if (entry.erased)
    outlet.show(notice("info", "Erased.", "This entry’s patient data is gone for good."));
  else if (RESULT_TONES.has(entry.status))
    outlet.show(
      h(
        "div",
        { class: "actions" },
        button("Open the result", () => outlet.answer(() => pastResult(entry.id))),
        note("Reading it is logged."),
      ),
    );
  openDialog(
    `Entry ${entry.number}`,
    facts([
      ["Time", moment(entry.time)],
      ["Action", [words(entry.action), " ", statusBadge(entry.status)]],
      ["By", entry.client ? `${entry.client}, key ${entry.key}` : "No key"],
      ["Version", entry.model && `${entry.model}, version ${entry.version}`],
      ["Detail", entry.detail && code(entry.detail)],
      ["Hash", code(entry.hash)],
    ]),
    outlet.element,
  );
}

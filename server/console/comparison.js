/** What a version changes in the artefact, and what it would change for past patients. */
import { call, path } from "./client.js";
import { button, Outlet } from "./controls.js";
import { h } from "./dom.js";
import { count, counted, plain, signed, words } from "./format.js";
import { inputTitle, Quantity } from "./quantity.js";
import { badge, bullets, code, note, notice, panel, part, table, tiles } from "./widgets.js";

/** @param {Difference} difference */
export function differencePanel({ from, breaking, changes, change_count }) {
  const rows = changes.map(({ path: where, change, before, after }) => [
    code(where),
    words(change),
    before !== undefined && h("del", {}, plain(before)),
    after !== undefined && h("ins", {}, plain(after)),
  ]);
  return panel(
    `Difference from version ${from}`,
    breaking && notice("caution", "It would break some callers:", `${breaking}.`),
    rows.length > 0
      ? table("Changes", ["Where", "Change", "Before", "After"], rows)
      : note("Only the layout of the file differs."),
    change_count > rows.length &&
      note(`These are the first ${count(rows.length)} of ${count(change_count)} changes.`),
  );
}

/** @param {Card} card
 * @param {Impact} impact */
function impactReport(card, impact) {
  if (impact.results === 0)
    return notice("info", "Nothing to compare.", `Version ${impact.from} has no stored results.`);
  const band = (/** @type {string | null} */ name) => (name ? words(name) : "No band");
  const shifts = impact.shifts.map(({ output, rose, fell, mean, min, max }) => {
    const { isChance, factor } = new Quantity(card, output);
    return [
      words(output) + (isChance ? ", in percentage points" : ""),
      count(rose),
      count(fell),
      ...[mean, min, max].map((shift) => signed(shift * factor)),
    ];
  });
  const obstacles = impact.obstacles.map(
    (each) =>
      `${inputTitle(card, each.input)} is missing or refused in ${counted(each.count, "result")}.`,
  );
  if (impact.erased > 0)
    obstacles.push(`${counted(impact.erased, "result has", "results have")} been erased.`);
  return [
    tiles([
      ["Stored results", count(impact.results)],
      ["Replayed", count(impact.replayed)],
      [card.bands ? "Would change band" : "Would change", count(impact.changed)],
      ["Could not be replayed", count(impact.not_replayed)],
    ]),
    card.bands &&
      part(
        "Bands",
        table(
          "Bands before and after",
          [`Version ${impact.from}`, `Version ${card.version}`, "#Results"],
          impact.bands.map(({ before, after, count: results }) => [
            band(before),
            [band(after), " ", before !== after && badge("Changed", "caution")],
            count(results),
          ]),
        ),
      ),
    shifts.length > 0 &&
      part(
        "Shifts",
        table("Shifts", ["Output", "#Rose", "#Fell", "#Mean shift", "#Lowest", "#Highest"], shifts),
      ),
    obstacles.length > 0 && part("Not replayed", bullets(obstacles)),
  ];
}

/** It runs only when asked, since it reads every stored result and is itself audited.
 * @param {Card} card
 * @param {number} from */
export function impactPanel(card, from) {
  const outlet = new Outlet();
  const target = path`v1/models/${card.name}/versions/${card.version}/impact?from=${from}`;
  const run = () => outlet.answer(async () => impactReport(card, await call("POST", target)));
  return panel(
    "Impact on past patients",
    h(
      "div",
      { class: "actions" },
      button("Work out the impact", run),
      note(
        `Replays the stored results of version ${from} on this one. It names no patient and changes no result.`,
      ),
    ),
    outlet.element,
  );
}

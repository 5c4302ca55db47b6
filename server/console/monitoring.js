/** How each version is doing on the patients that it has scored here. */
import { call, getCard, path } from "./client.js";
import { dropZone, Outlet } from "./controls.js";
import { count, counted, decimal } from "./format.js";
import { Quantity } from "./quantity.js";
import { may } from "./session.js";
import { statisticsSections } from "./statistics.js";
import { note, notice, panel, part, table, tiles } from "./widgets.js";

const MONTHS_SHOWN = 24;

/** @param {Monitoring["drift"]} drift
 * @param {Quantity} quantity */
function driftSection({ months, stability_index }, quantity) {
  const rows = months
    .slice(-MONTHS_SHOWN)
    .reverse()
    .map((month) => [
      month.month,
      count(month.n),
      quantity.show(month.median),
      quantity.showRange([month.lower_quartile, month.upper_quartile]),
    ]);
  return (
    rows.length > 0 &&
    part(
      "Drift",
      note(`${quantity.label}.`),
      table("Results by month", ["Month", "#Patients", "#Median", "#Middle half"], rows),
      stability_index !== null &&
        note(
          `The population stability index of recent results against earlier ones is ${decimal(stability_index)}.`,
        ),
    )
  );
}

/** @param {string} name
 * @param {Monitoring} monitoring */
async function versionPanel(
  name,
  { version, subjects, without_subject, outcomes, statistics, drift },
) {
  const quantity = Quantity.evaluated(await getCard(name, version));
  const overdue = outcomes.overdue ?? 0;
  return panel(
    `Version ${version} on this site’s patients`,
    tiles([
      ["Patients", count(subjects)],
      ["Outcomes known", count(outcomes.known)],
      ["Outcomes missing", count(outcomes.missing)],
    ]),
    overdue > 0 &&
      note(
        `${counted(overdue, "outcome is", "outcomes are")} missing although the horizon has passed.`,
      ),
    without_subject > 0 &&
      note(
        `${counted(without_subject, "result has", "results have")} no patient reference, and each counts as a patient.`,
      ),
    statistics
      ? statisticsSections(statistics, quantity, "Days")
      : note("Discrimination and calibration need outcomes."),
    driftSection(drift, quantity),
  );
}

/** @param {string} name */
async function versionPanels(name) {
  /** @type {{versions: Monitoring[]}} */
  const { versions } = await call("GET", path`v1/models/${name}/monitoring`);
  if (versions.length === 0)
    return notice("info", "Nothing to monitor yet.", "This model has no stored results.");
  return Promise.all(
    versions.toSorted((a, b) => b.version - a.version).map((each) => versionPanel(name, each)),
  );
}

/** @param {() => Promise<unknown>} onRecorded */
function outcomesPanel(onRecorded) {
  const outlet = new Outlet();
  const zone = dropZone(
    "Drop a CSV file of outcomes, or choose one",
    "Each result’s id, an event of yes or no, and the date of the event or of the last follow-up",
    (file) =>
      outlet.answer(async () => {
        /** @type {Record<"recorded" | "blank" | "erased", number>} */
        const { recorded, blank, erased } = await call("POST", "v1/outcomes", {
          body: file,
          headers: { "Content-Type": "text/csv" },
        });
        await onRecorded();
        return notice(
          "good",
          `Recorded ${counted(recorded, "outcome")}.`,
          blank + erased > 0 &&
            `${counted(blank + erased, "row was", "rows were")} blank or of an erased result.`,
        );
      }),
  );
  return panel(
    "Add outcomes",
    zone.element,
    note("The columns are id, event and date."),
    outlet.element,
  );
}

/** @param {string} name */
export async function monitoringSections(name) {
  const versions = new Outlet();
  const refresh = () => versions.load(() => versionPanels(name));
  await refresh();
  return [versions.element, may("score") && outcomesPanel(refresh)];
}

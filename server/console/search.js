/** Finds past results. Each search is audited, so none runs until it is asked for. */
import { call, getModels } from "./client.js";
import { button, form, labelled, Outlet, select, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { openResult, statusBadge } from "./entry.js";
import { moment, words } from "./format.js";
import { paged } from "./pager.js";
import { may } from "./session.js";
import { badge, note, notice, panel, table } from "./widgets.js";

const STATUSES = ["scored", "estimated", "bounded", "not_applicable", "invalid"];

/** Midnight where the user is, since times are shown in that zone.
 * @param {string} day
 * @param {number} daysLater */
function midnight(day, daysLater) {
  if (!day) return "";
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

/** @param {object} query
 * @param {number} [cursor] */
async function resultsPage(query, cursor) {
  /** @type {{scores: PastResult[], next: number | null}} */
  const { scores, next } = await call("POST", "v1/scores/search", {
    body: { ...query, limit: 25, cursor },
  });
  const rows = scores.map((result) => [
    button(`Entry ${Number.parseInt(result.id, 10)}`, () => openResult(result.id), "link"),
    h("time", {}, moment(result.scored_at)),
    result.subject,
    result.client,
    [
      `${result.model}, version ${result.version} `,
      result.withdrawn && badge("Withdrawn", "danger"),
    ],
    statusBadge(result.status),
    result.band && words(result.band),
  ]);
  const content =
    rows.length > 0
      ? table("Results", ["Entry", "Time", "Patient", "Client", "Model", "Status", "Band"], rows)
      : notice(
          "info",
          cursor ? "There are no more results." : "Nothing was found.",
          !cursor && "A patient’s reference must match exactly.",
        );
  return { content, next };
}

/** @param {string[]} names
 * @param {(name: string) => string} label */
function anyOf(names, label) {
  return select([
    ["", "Any"],
    ...names.map((name) => /** @type {[string, string]} */ ([name, label(name)])),
  ]);
}

export async function searchPanel() {
  const models = await getModels();
  const [subject, client] = [h("input", { type: "text" }), h("input", { type: "text" })];
  const [from, to] = [
    h("input", { type: "date", max: "9999-12-30" }),
    h("input", { type: "date", max: "9999-12-30" }),
  ];
  const model = anyOf(models.map(({ name }) => name).sort(), String);
  const band = anyOf([...new Set(models.flatMap(({ bands }) => bands?.names ?? []))], words);
  const status = anyOf(STATUSES, words);
  const outlet = new Outlet();
  const submit = () => {
    const wanted = {
      subject: subject.value.trim(),
      client: client.value.trim(),
      model: model.value,
      band: band.value,
      status: status.value,
      from: midnight(from.value, 0),
      to: midnight(to.value, 1),
    };
    const query = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value));
    outlet.show();
    outlet.answer(() => paged(outlet, (cursor) => resultsPage(query, cursor)));
  };
  return panel(
    "Find past results",
    form(
      submit,
      h(
        "div",
        { class: "form-grid" },
        labelled("Patient reference", subject),
        may("audit") && labelled("Client", client),
        labelled("Model", model),
        labelled("Band", band),
        labelled("Status", status),
        labelled("First day", from),
        labelled("Last day", to),
      ),
      h(
        "div",
        { class: "actions" },
        submitButton("Search"),
        note("Leave everything blank for the latest. Searches are logged too."),
      ),
    ),
    outlet.element,
  );
}

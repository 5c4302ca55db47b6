/** A model's history, and the review of one version. */
import { call, getCard, path, send } from "./client.js";
import { differencePanel, impactPanel } from "./comparison.js";
import { button, confirmAct, labelled, Outlet } from "./controls.js";
import { h, saveFile } from "./dom.js";
import { moment } from "./format.js";
import { cardSections } from "./model-card.js";
import { go } from "./navigation.js";
import { may } from "./session.js";
import { badge, code, facts, folded, notice, panel, table, withdrawalNotice } from "./widgets.js";

/** @typedef {{card: Card, versions: Version[], activation: Activation}} Model */

/** @param {Version} version */
function stateBadge({ withdrawn, active, ever_active }) {
  if (withdrawn) return badge("Withdrawn", "danger");
  if (active) return badge("Active", "good");
  return ever_active ? badge("Was active") : badge("Never active", "info");
}

/** @param {Version} version */
function uploader({ uploaded_by }) {
  return uploaded_by === null ? "The release" : `Key ${uploaded_by}`;
}

/** The version that callers last had, which is what the service holds a change against.
 * @param {Model} model
 * @param {Version} version */
async function differenceOf({ versions }, { model, version, active }) {
  const isComparable = active ? version > 1 : versions.some((other) => other.ever_active);
  if (!isComparable || !may("admin", "audit")) return null;
  const from = active ? `?from=${version - 1}` : "";
  return /** @type {Difference} */ (
    await call("GET", path`v1/models/${model}/versions/${version}/difference` + from)
  );
}

/** If-Match makes it fail if someone else has activated a version since this page was drawn.
 * @param {Model} model
 * @param {Version} version
 * @param {string} verb */
async function confirmActivation(model, version, verb) {
  const breaking = (await differenceOf(model, version))?.breaking;
  const { name } = model.card;
  confirmAct(
    `${verb} version ${version.version}?`,
    [
      h("p", {}, `Every new score from ${name} will use it, at once. Past results do not change.`),
      breaking && notice("caution", "It will break some callers:", `${breaking}.`),
      breaking &&
        h(
          "label",
          { class: "tick" },
          h("input", { type: "checkbox", required: true }),
          "The callers are ready for this",
        ),
    ],
    `${verb} version ${version.version}`,
    async () => {
      await call("PUT", path`v1/models/${name}/active`, {
        body: { version: version.version, breaking: Boolean(breaking) },
        headers: { "If-Match": `"${model.activation.version ?? 0}"` },
      });
      go(`#/models/${name}/versions`);
    },
  );
  return null;
}

/** @param {Version} version */
function confirmWithdrawal({ model, version, active }) {
  const reason = h("input", { type: "text", required: true, maxlength: 500 });
  confirmAct(
    `Withdraw version ${version}?`,
    [
      h("p", {}, "It can never score again. Its results stay readable, and are marked."),
      active &&
        notice(
          "danger",
          "This is the active version.",
          "The model will score nobody until another is activated.",
        ),
      labelled("Reason, which callers will see", reason),
    ],
    "Withdraw for good",
    async () => {
      await call("POST", path`v1/models/${model}/versions/${version}/withdraw`, {
        body: { reason: reason.value, breaking: active },
      });
      go();
    },
  );
}

/** @param {Model} model */
export function historySections(model) {
  const { card, versions, activation } = model;
  const previous = versions.find(
    ({ version, withdrawn }) => version === activation.previous && !withdrawn,
  );
  const outlet = new Outlet();
  return [
    panel(
      "History",
      table(
        "Versions",
        ["Version", "State", "Uploaded", "By", "SHA-256"],
        versions
          .toReversed()
          .map((version) => [
            h(
              "a",
              { href: `#/models/${card.name}/versions/${version.version}` },
              `Version ${version.version}`,
            ),
            stateBadge(version),
            h("time", {}, moment(version.uploaded_at)),
            uploader(version),
            code(version.sha256.slice(0, 12)),
          ]),
      ),
      previous &&
        may("admin") &&
        h(
          "div",
          { class: "actions" },
          button(`Roll back to version ${previous.version}`, () =>
            outlet.answer(() => confirmActivation(model, previous, "Roll back to")),
          ),
        ),
      outlet.element,
    ),
  ];
}

/** @param {Model} model
 * @param {number} number */
export async function versionSections(model, number) {
  const version = model.versions.find((each) => each.version === number);
  if (!version) throw new Error("There is no such version.");
  const [card, difference] = await Promise.all([
    getCard(version.model, number),
    differenceOf(model, version),
  ]);
  const outlet = new Outlet();
  const download = () =>
    outlet.answer(async () => {
      const { blob } = await send("GET", path`v1/models/${card.name}/versions/${number}/artefact`);
      saveFile(blob, `${card.name}-${number}.json`);
      return null;
    });
  const mayChange = may("admin") && !version.withdrawn;
  return [
    panel(
      `Version ${number}`,
      withdrawalNotice(version.withdrawn),
      facts([
        ["State", stateBadge(version)],
        ["Uploaded", `${moment(version.uploaded_at)}, by ${uploader(version).toLowerCase()}`],
        ["SHA-256", code(version.sha256)],
      ]),
      h(
        "div",
        { class: "actions" },
        mayChange &&
          !version.active &&
          button(
            "Activate",
            () => outlet.answer(() => confirmActivation(model, version, "Activate")),
            "primary",
          ),
        mayChange &&
          h(
            "a",
            { class: "button", href: `#/models/${card.name}/validation/${number}` },
            "Validate on a cohort",
          ),
        may("admin", "audit") && button("Download the artefact", download),
        mayChange && button("Withdraw", () => confirmWithdrawal(version), "danger"),
      ),
      outlet.element,
    ),
    difference && differencePanel(difference),
    difference && impactPanel(card, difference.from),
    folded("This version’s card", cardSections(card)),
  ];
}

/** Creates and revokes keys. */
import { call, path } from "./client.js";
import {
  button,
  confirmAct,
  copyButton,
  form,
  labelled,
  Outlet,
  submitButton,
} from "./controls.js";
import { h } from "./dom.js";
import { moment, words } from "./format.js";
import { go } from "./navigation.js";
import { currentAccount } from "./session.js";
import { badge, note, notice, pageHead, panel, table } from "./widgets.js";

/** @type {[Role, string][]} */
const ROLES = [
  ["score", "Scores, and reads its own client’s results."],
  ["audit", "Reads the log and everyone’s results."],
  ["admin", "Changes models and keys, and sees no patient data."],
  ["metrics", "Reads the metrics."],
];

/** @param {ApiKey} key */
function confirmRevoking({ id, client }) {
  confirmAct(
    `Revoke key ${id}?`,
    [
      h("p", {}, `It stops working at once, for good. The results of ${client} are kept.`),
      id === currentAccount()?.id &&
        notice("caution", "This is your own key.", "You will be signed out."),
    ],
    `Revoke key ${id}`,
    async () => {
      await call("DELETE", path`v1/keys/${id}`);
      go();
    },
  );
}

/** @param {ApiKey} key */
function keyRow(key) {
  const revoke = button("Revoke", () => confirmRevoking(key), "danger");
  revoke.ariaLabel = `Revoke key ${key.id}`;
  return [
    `Key ${key.id}`,
    [key.client, " ", key.id === currentAccount()?.id && badge("You", "info")],
    key.roles.join(", "),
    h("time", {}, moment(key.created_at)),
    key.revoked_at ? [badge("Revoked"), note(h("time", {}, moment(key.revoked_at)))] : revoke,
  ];
}

async function keyTable() {
  /** @type {{keys: ApiKey[]}} */
  const { keys } = await call("GET", "v1/keys");
  keys.sort((a, b) => Number(Boolean(a.revoked_at)) - Number(Boolean(b.revoked_at)) || b.id - a.id);
  return table("Keys", ["Key", "Client", "Roles", "Created", "Access"], keys.map(keyRow));
}

/** @param {() => Promise<unknown>} onCreated */
function creationPanel(onCreated) {
  const client = h("input", {
    type: "text",
    required: true,
    maxlength: 64,
    placeholder: "Such as chest-clinic",
  });
  const boxes = ROLES.map(([role]) =>
    h("input", { type: "checkbox", value: role, checked: role === "score" }),
  );
  const outlet = new Outlet();
  const submit = () =>
    outlet.answer(async () => {
      const roles = boxes.filter((box) => box.checked).map((box) => box.value);
      if (roles.length === 0) throw new Error("Tick at least one role.");
      /** @type {Required<ApiKey>} */
      const { id, key } = await call("POST", "v1/keys", {
        body: { client: client.value.trim(), roles },
      });
      await onCreated();
      return notice(
        "good",
        `Key ${id} is ready.`,
        "Copy it now: it is never shown again.",
        h("div", { class: "stack tight secret" }, h("pre", {}, key), h("div", {}, copyButton(key))),
      );
    });
  return panel(
    "Create a key",
    form(
      submit,
      labelled("Client", client),
      h(
        "fieldset",
        { class: "stack tight" },
        h("legend", {}, "Roles"),
        ROLES.map(([role, rights], i) =>
          h(
            "label",
            { class: "tick role" },
            boxes[i],
            h("span", {}, words(role), h("span", { class: "note" }, rights)),
          ),
        ),
      ),
      h("div", { class: "actions" }, submitButton("Create the key")),
    ),
    outlet.element,
  );
}

export async function keysView() {
  const list = new Outlet();
  await list.load(keyTable);
  return [
    pageHead(
      "Keys",
      "A key belongs to a client, which keeps its results when the key is replaced.",
    ),
    h(
      "div",
      { class: "columns uneven" },
      panel("All keys", list.element),
      creationPanel(() => list.load(keyTable)),
    ),
  ];
}

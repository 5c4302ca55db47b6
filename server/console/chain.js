/** The state of the audit log's chain of hashes. */
import { call, send } from "./client.js";
import { button, Outlet } from "./controls.js";
import { h, saveFile } from "./dom.js";
import { count, counted, moment, sentence } from "./format.js";
import { code, facts, note, notice, panel } from "./widgets.js";

async function verify() {
  /** @type {Verification} */
  const { intact, entries, erased, fault } = await call("POST", "v1/audit/verify");
  if (!intact) return notice("danger", "The chain is broken.", `${sentence(fault ?? "")}.`);
  return notice(
    "good",
    "The chain is intact.",
    `All ${counted(entries, "entry", "entries")} match their hashes.`,
    erased > 0 && ` ${counted(erased, "is", "are")} erased, each as the log records.`,
  );
}

export async function chainPanel() {
  const { blob } = await send("GET", "v1/audit/head");
  /** @type {AuditHead} */
  const head = JSON.parse(await blob.text());
  const outlet = new Outlet();
  return panel(
    "The chain",
    facts([
      ["Entries", count(head.number)],
      ["Last hash", code(head.hash)],
      ["Signed", moment(head.signed_at)],
      ["Public key", code(head.public_key)],
    ]),
    h(
      "div",
      { class: "actions" },
      button("Verify the chain", () => outlet.answer(verify), "primary"),
      button("Download the signed head", () => saveFile(blob, `head-${head.number}.json`)),
    ),
    outlet.element,
    note(
      "This check is the service’s own. Only a signed head that you keep elsewhere can show that the log was cut or rewritten: give it to ",
      code("oncorisk audit verify"),
      ".",
    ),
  );
}

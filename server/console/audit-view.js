/** The audit log: past results, every entry, and the state of the chain. */
import { chainPanel } from "./chain.js";
import { call } from "./client.js";
import { button, Outlet } from "./controls.js";
import { h } from "./dom.js";
import { openEntry, statusBadge } from "./entry.js";
import { moment, words } from "./format.js";
import { paged } from "./pager.js";
import { searchPanel } from "./search.js";
import { may } from "./session.js";
import { pageHead, panel, table, tabs } from "./widgets.js";

/** @param {number} [before] */
async function entriesPage(before) {
  /** @type {{entries: AuditEntry[], next: number | null}} */
  const { entries, next } = await call(
    "GET",
    `v1/audit?order=newest&limit=25${before ? `&before=${before}` : ""}`,
  );
  const content = table(
    "Entries",
    ["Entry", "Time", "Client", "Action", "Status", "Model"],
    entries.map((entry) => [
      button(`Entry ${entry.number}`, () => openEntry(entry), "link"),
      h("time", {}, moment(entry.time)),
      entry.client,
      words(entry.action),
      [statusBadge(entry.status), entry.erased && " Erased"],
      entry.model && `${entry.model}, version ${entry.version}`,
    ]),
  );
  return { content, next };
}

async function logPanels() {
  const outlet = new Outlet();
  await outlet.load(() => paged(outlet, entriesPage));
  return [await chainPanel(), panel("Entries", outlet.element)];
}

/** @param {string[]} parts */
export async function auditView([page]) {
  if (!may("audit"))
    return [pageHead("Audit", "The results that your client has been given."), await searchPanel()];
  const isLog = page === "log";
  return [
    pageHead("Audit", "Every score, refusal, read and change is on the record."),
    tabs(
      "Pages of the audit",
      [
        ["#/audit", "Results"],
        ["#/audit/log", "Log and chain"],
      ],
      isLog ? "Log and chain" : "Results",
    ),
    isLog ? await logPanels() : await searchPanel(),
  ];
}

/** Sends a list to be scored, showing progress and then what it came to. */
import { path, send } from "./client.js";
import { button } from "./controls.js";
import { fill, h, saveFile } from "./dom.js";
import { counted } from "./format.js";
import { readListResult } from "./list-result.js";
import { listSummary } from "./list-summary.js";
import { Quantity } from "./quantity.js";
import { notice, panel } from "./widgets.js";

/** @typedef {{name: string, body: File | FormData, query: string, retryKey: string}} ListRequest */

/** @param {() => void} onCancel */
function progressPanel(onCancel) {
  const stage = h("p", { role: "status" }, "Sending the list…");
  const bar = h("progress", { "aria-label": "Progress" });
  return {
    element: panel(
      "Scoring",
      stage,
      bar,
      h("div", { class: "actions" }, button("Cancel", onCancel)),
    ),
    /** @param {string} text
     * @param {number} [fraction] */
    report(text, fraction) {
      if (stage.textContent !== text) fill(stage, text);
      if (fraction === undefined || !Number.isFinite(fraction)) bar.removeAttribute("value");
      else bar.value = fraction;
    },
  };
}

/** @param {Card} card
 * @param {ListRequest} request
 * @param {ReturnType<typeof progressPanel>["report"]} report
 * @param {AbortSignal} signal */
async function scoreList(card, { name, body, query, retryKey }, report, signal) {
  const reply = await send("POST", `${path`v1/models/${card.name}/batch`}?${query}`, {
    body,
    headers: {
      "Idempotency-Key": retryKey,
      ...(body instanceof File && { "Content-Type": "text/csv" }),
    },
    signal,
    onProgress: (stage, fraction) => {
      if (stage === "receiving") report("Fetching the results…", fraction);
      else if (fraction < 1) report("Sending the list…", fraction);
      else report("Scoring, and recording each row…");
    },
  });
  const list = await readListResult(reply, Quantity.banded(card).name, (rows, fraction) => {
    signal.throwIfAborted();
    report(`Reading the results of ${counted(rows, "patient")}…`, fraction);
  });
  if (list.version !== card.version && list.counts.get("rows"))
    throw new Error(
      `Version ${list.version} of the model is now the active one. Reload the page, and score the list again.`,
    );
  const save = () => saveFile(reply.blob, `${name.replace(/(\.\w{2,3})+$/, "")}-${card.name}.csv`);
  return listSummary(card, list, button("Download the results", save, "primary"));
}

/** @param {Card} card
 * @param {ListRequest} request
 * @param {import("./controls.js").Outlet} results */
export function runList(card, request, results) {
  if (results.isBusy) return;
  const progress = progressPanel(() =>
    results.show(
      notice(
        "info",
        "Cancelled.",
        "Rows that were already scored stay in the audit log. Score the list again to finish it.",
      ),
    ),
  );
  results.show(progress.element);
  progress.element.scrollIntoView({ block: "nearest" });
  results.answer((signal) => scoreList(card, request, progress.report, signal));
}

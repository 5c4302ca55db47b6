/** Pieces of a page that only show something. */
import { ApiError } from "./client.js";
import { h } from "./dom.js";
import { sentence, words } from "./format.js";

/** @import {Content} from "./dom.js" */

/** @param {string} title
 * @param {Content} lead
 * @param {...Content} aside */
export function pageHead(title, lead, ...aside) {
  return h(
    "div",
    { class: "page-head" },
    h("div", {}, h("h1", {}, title), lead && h("p", { class: "muted" }, lead)),
    aside.length > 0 && h("div", { class: "actions" }, ...aside),
  );
}

/** @param {string} title
 * @param {...Content} content */
export function panel(title, ...content) {
  return h("section", { class: "panel" }, h("h2", {}, title), ...content);
}

/** @param {string} title
 * @param {...Content} content */
export function part(title, ...content) {
  return h("section", { class: "part" }, h("h3", {}, title), ...content);
}

/** @param {string} title
 * @param {...Content} content */
export function folded(title, ...content) {
  return h("details", {}, h("summary", {}, title), h("div", { class: "stack" }, ...content));
}

/** @param {...Content} content */
export function note(...content) {
  return h("p", { class: "note" }, ...content);
}

/** @param {Content[]} items */
export function bullets(items) {
  return h(
    "ul",
    {},
    items.map((item) => h("li", {}, item)),
  );
}

/** @typedef {"neutral" | "info" | "good" | "caution" | "danger"} Tone */

/** @param {string} text
 * @param {Tone} [tone] */
export function badge(text, tone = "neutral") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {Tone} tone
 * @param {string} title
 * @param {...Content} content */
export function notice(tone, title, ...content) {
  return h("div", { class: `notice ${tone}` }, h("strong", {}, title), " ", ...content);
}

/** @param {unknown} error */
export function errorNotice(error) {
  /** @type {Problem} */
  const problem =
    error instanceof ApiError
      ? error.problem
      : {
          title: "That did not work",
          detail: error instanceof Error ? error.message : String(error),
        };
  const errors = problem.errors ?? [];
  const shown = notice(
    "danger",
    problem.type?.endsWith(":invalid") ? "That was refused." : `${problem.title}.`,
    errors.length > 1
      ? bullets(errors.map(({ pointer, detail }) => `${pointer}: ${detail}`))
      : sentence(problem.detail).replace(/\w$/, "$&."),
  );
  shown.role = "alert";
  return shown;
}

/** @type {Record<Evidence, [Tone, string]>} */
const EVIDENCE = {
  published: ["neutral", ""],
  reconstructed: ["caution", "A number that the paper leaves out had to be derived."],
  local: ["info", "It was trained or written at this site."],
  synthetic: [
    "danger",
    "It was made from invented data. Its numbers say nothing about a real person.",
  ],
};

/** @param {Evidence} evidence */
export function evidenceBadge(evidence) {
  return badge(words(evidence), EVIDENCE[evidence][0]);
}

/** @param {Evidence} evidence */
export function evidenceNotice(evidence) {
  const [tone, caveat] = EVIDENCE[evidence];
  return caveat && notice(tone, `${words(evidence)} model.`, caveat);
}

/** @param {Withdrawal | undefined} withdrawal */
export function withdrawalNotice(withdrawal) {
  return withdrawal && notice("danger", "This version was withdrawn.", withdrawal.reason);
}

/** Pairs with nothing to show are left out.
 * @param {[string, Content][]} pairs */
export function facts(pairs) {
  return h(
    "dl",
    { class: "facts" },
    pairs
      .filter(([, value]) => value)
      .flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {[label: string, value: string][]} pairs */
export function tiles(pairs) {
  return h(
    "dl",
    { class: "tiles" },
    pairs.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );
}

/** It scrolls sideways where it does not fit, and so must take the keyboard's focus.
 * @param {string} label
 * @param {string[]} headings one that starts with # is of a column of numbers
 * @param {Content[][]} rows */
export function table(label, headings, rows) {
  const names = headings.map((heading) => heading.replace(/^#/, ""));
  const align = (/** @type {number} */ column) => headings[column].startsWith("#") && "number";
  return h(
    "div",
    {
      class: names.length > 2 ? "table stacks" : "table",
      role: "group",
      "aria-label": label,
      tabindex: 0,
    },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name, column) => h("th", { scope: "col", class: align(column) }, name)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((row) =>
          h(
            "tr",
            {},
            row.map((cell, column) =>
              h("td", { class: align(column), "data-label": names[column] }, h("div", {}, cell)),
            ),
          ),
        ),
      ),
    ),
  );
}

/** @param {string} text */
export function code(text) {
  return h("code", {}, text);
}

/** @param {string} label
 * @param {[href: string, text: string][]} links
 * @param {string} current the text of one */
export function tabs(label, links, current) {
  return h(
    "nav",
    { class: "tabs", "aria-label": label },
    links.map(([href, text]) => h("a", { href, "aria-current": text === current && "page" }, text)),
  );
}

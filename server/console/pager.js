/** Shows a long list a page at a time, newest first. */
import { button } from "./controls.js";
import { h } from "./dom.js";

/** @import {Content} from "./dom.js" */
/** @import {Outlet} from "./controls.js" */

/** @param {Outlet} outlet
 * @param {(cursor?: number) => Promise<{content: Content, next: number | null}>} fetchPage
 * @param {number[]} [cursors] of each page after the first, up to the one to show
 * @returns {Promise<Content>} */
export async function paged(outlet, fetchPage, cursors = []) {
  const { content, next } = await fetchPage(cursors.at(-1));
  const turnTo = (/** @type {number[]} */ others) => () =>
    outlet.answer(() => paged(outlet, fetchPage, others));
  const buttons = [
    cursors.length > 0 && button("Newer", turnTo(cursors.slice(0, -1))),
    next !== null && button("Older", turnTo([...cursors, next])),
  ];
  return h(
    "div",
    { class: "stack" },
    content,
    buttons.some(Boolean) && h("div", { class: "actions" }, buttons),
  );
}

/** Builds elements. A string only ever becomes a text node or an attribute's value. */

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** Replaces the element's children.
 * @template {Element} T
 * @param {T} element
 * @param {...Content} content */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(2)) if (child) element.append(child);
  return element;
}

/** @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Content} content */
export function h(tag, attributes = {}, ...content) {
  return fill(setAttributes(document.createElement(tag), attributes), ...content);
}

/** @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Content} content */
export function svg(tag, attributes, ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(setAttributes(element, attributes), ...content);
}

let lastId = 0;

export function uniqueId() {
  return `element-${++lastId}`;
}

/** Moves the keyboard, and a screen reader, to something that is not a control.
 * @param {Element | null} element */
export function focusOn(element) {
  if (!(element instanceof HTMLElement)) return;
  element.tabIndex = -1;
  element.focus();
}

/** @param {Blob} blob
 * @param {string} name */
export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Numbers, times and names as people read them. */

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en");
}

/** @param {number} value
 * @param {string} one
 * @param {string} [many] */
export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** @typedef {"floor" | "ceil" | "halfExpand"} Rounding */

/** @param {number} value
 * @param {number} [digits] significant ones, though a whole number keeps all of its own
 * @param {Rounding} [roundingMode] */
export function decimal(value, digits = 3, roundingMode = "halfExpand") {
  // Twelve digits drop the last bits' noise, which would otherwise be rounded outwards.
  return (Number(value.toPrecision(12)) || 0)
    .toLocaleString("en", {
      maximumSignificantDigits: digits,
      maximumFractionDigits: 0,
      roundingPriority: "morePrecision",
      roundingMode,
    })
    .replace("-", "−");
}

/** @param {number} value */
export function signed(value) {
  return (value > 0 ? "+" : "") + decimal(value);
}

/** @param {number} fraction */
export function percent(fraction, digits = 3) {
  return `${decimal(fraction * 100, digits)}%`;
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString("en-GB", {
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "not_applicable" becomes "Not applicable".
 * @param {string} name */
export function words(name) {
  return sentence(name.replace(/_|(?<=[a-z])-(?=[a-z]{3})/g, " "));
}

/** A value of any JSON type, on one line.
 * @param {unknown} value */
export function plain(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

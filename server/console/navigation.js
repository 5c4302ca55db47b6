/** Moves between views. An address names a view and a model, and never a patient. */

/** Shows the view at this address afresh, even if it is the present one.
 * @param {string} [address] */
export function go(address = location.hash) {
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

/** "#/models/lccm" gives ["models", "lccm"]. No name that is valid needs any escaping. */
export function addressParts() {
  return location.hash.split("/").slice(1).filter(Boolean);
}

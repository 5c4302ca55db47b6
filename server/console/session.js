/** Who is signed in. The key is kept for this tab alone, and goes when the tab closes. */

const STORED_AS = "oncorisk-key";

/** @type {ApiKey | null} */
let account = null;

export function currentKey() {
  return sessionStorage.getItem(STORED_AS);
}

export function currentAccount() {
  return account;
}

/** @param {string} key
 * @param {ApiKey} described */
export function beginSession(key, described) {
  sessionStorage.setItem(STORED_AS, key);
  account = described;
}

/** Loads the page afresh, so that no patient stays on the screen or in memory. */
export function endSession() {
  sessionStorage.removeItem(STORED_AS);
  location.reload();
}

/** Whether the key has any of the roles.
 * @param {...Role} roles */
export function may(...roles) {
  return roles.some((role) => account?.roles.includes(role));
}

/** Takes the key out of an address that `make run` printed. A browser never sends the fragment.
 * On any other host, a link could sign someone in as a stranger who then reads their patients. */
export function takeLinkedKey() {
  const key = /^#key=(.+)/.exec(location.hash)?.[1];
  if (!key) return null;
  history.replaceState(null, "", location.pathname);
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname) ? key : null;
}

/** Signs in, and shows the view that the address names. */
import { auditView } from "./audit-view.js";
import { button, Outlet } from "./controls.js";
import { fill, focusOn, h } from "./dom.js";
import { keysView } from "./keys-view.js";
import { listsView } from "./lists-view.js";
import { modelsView } from "./models-view.js";
import { addressParts } from "./navigation.js";
import { scoreView } from "./score-view.js";
import { currentAccount, currentKey, endSession, may, takeLinkedKey } from "./session.js";
import { signIn, signInView } from "./sign-in.js";
import { errorNotice, pageHead } from "./widgets.js";

/** @import {Content} from "./dom.js" */

/** @type {{name: string, title: string, roles: Role[], view: (parts: string[]) => Promise<Content>}[]} */
const SECTIONS = [
  { name: "score", title: "Score", roles: ["score"], view: scoreView },
  { name: "lists", title: "Lists", roles: ["score"], view: listsView },
  { name: "models", title: "Models", roles: ["score", "audit", "admin"], view: modelsView },
  { name: "audit", title: "Audit", roles: ["score", "audit"], view: auditView },
  { name: "keys", title: "Keys", roles: ["admin"], view: keysView },
];

const [main, navigation, accountBox] = ["view", "sections", "account"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const outlet = new Outlet();

/** @param {ApiKey} account */
async function showSection(account) {
  const [name, ...parts] = addressParts();
  const permitted = SECTIONS.filter(({ roles }) => may(...roles));
  const named = permitted.find((section) => section.name === name);
  const section = named ?? permitted.at(0);
  navigation.hidden = !section;
  fill(
    navigation,
    permitted.map((each) =>
      h("a", { href: `#/${each.name}`, "aria-current": each === section && "page" }, each.title),
    ),
  );
  fill(accountBox, h("span", { class: "muted" }, account.client), button("Sign out", endSession));
  if (!section) return pageHead("Nothing to show", "This key can only read the metrics.");
  return section
    .view(named ? parts : [])
    .catch((error) => [pageHead(section.title, null), errorNotice(error)]);
}

/** @returns {Promise<Content>} */
async function currentView() {
  const key = takeLinkedKey() ?? (currentAccount() ? null : currentKey());
  const refusal = key ? await signIn(key).catch(errorNotice) : undefined;
  const account = currentAccount();
  return account ? showSection(account) : signInView(refusal);
}

async function showView() {
  document.querySelector("dialog")?.close();
  outlet.element.inert = true; // the view that is leaving takes no more clicks
  if (!(await outlet.load(currentView))) return;
  outlet.element.inert = false;
  const heading = main.querySelector("h1");
  document.title = `${heading?.textContent} · oncorisk`;
  focusOn(heading);
  scrollTo(0, 0);
}

// A file that misses its drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("hashchange", showView);
fill(main, outlet.element);
showView();

/** Chooses the active model that a section works with. */
import { getCard, getModels } from "./client.js";
import { labelled, Outlet, select } from "./controls.js";
import { h } from "./dom.js";
import { pageHead } from "./widgets.js";

/** @import {Content} from "./dom.js" */

/** Until someone chooses, the usual model for screening. */
let lastChosen = "plcom2012";

/** @typedef {object} Section
 * @property {string} name in the address
 * @property {string} title
 * @property {string} lead
 * @property {(card: Card) => Content} view */

/** Choosing replaces only what is under the menu, which so keeps the keyboard's focus.
 * @param {Section} section
 * @param {string | undefined} wanted */
export async function withModelPicker(section, wanted) {
  const models = (await getModels()).filter((model) => model.active);
  const isActive = (/** @type {string} */ name) => models.some((model) => model.name === name);
  if (wanted && !isActive(wanted)) throw new Error(`There is no active model called ${wanted}.`);
  if (models.length === 0) throw new Error("No model is active.");
  const menu = select(
    models.map(({ name, title, evidence }) => [
      name,
      evidence === "published" ? title : `${title} (${evidence})`,
    ]),
    wanted ?? lastChosen,
  );
  const outlet = new Outlet();
  const showChosen = () => {
    lastChosen = menu.value;
    outlet.show();
    return outlet.load(async () => section.view(await getCard(menu.value)));
  };
  menu.addEventListener("change", () => {
    history.replaceState(null, "", `#/${section.name}/${menu.value}`);
    showChosen();
  });
  await showChosen();
  return [
    pageHead(
      section.title,
      section.lead,
      h("div", { class: "model-picker" }, labelled("Model", menu)),
    ),
    outlet.element,
  ];
}

/** The catalogue of models, and the pages of each. */
import { call, getCard, getModels, path } from "./client.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { cardSections } from "./model-card.js";
import { monitoringSections } from "./monitoring.js";
import { Quantity } from "./quantity.js";
import { may } from "./session.js";
import { openUpload } from "./upload.js";
import { validationSections } from "./validation.js";
import { historySections, versionSections } from "./versions.js";
import { badge, code, evidenceBadge, note, pageHead, tabs } from "./widgets.js";

/** @param {ModelSummary} model */
function badges(model) {
  return [
    evidenceBadge(model.evidence),
    !model.active && badge("Not active", "caution"),
    model.offered_version !== undefined &&
      badge(`Version ${model.offered_version} awaits review`, "info"),
  ];
}

/** @param {ModelSummary} model */
function catalogueItem(model) {
  const quantity = new Quantity(model);
  return h(
    "li",
    { class: "panel" },
    h("h2", {}, h("a", { href: `#/models/${model.name}` }, model.title)),
    note(quantity.meaning),
    h("div", { class: "actions" }, badges(model), note(`${model.name} · version ${model.version}`)),
  );
}

function uploadButton() {
  return may("admin") && button("Upload a model", openUpload);
}

async function catalogue() {
  const models = await getModels();
  return [
    pageHead("Models", "What each model predicts, for whom, and on what evidence.", uploadButton()),
    h("ul", { class: "catalogue" }, models.map(catalogueItem)),
  ];
}

/** @param {string[]} parts */
export async function modelsView([name, page, number]) {
  if (!name) return catalogue();
  /** @type {[{versions: Version[]}, Activation]} */
  const [{ versions }, activation] = await Promise.all([
    call("GET", path`v1/models/${name}/versions`),
    call("GET", path`v1/models/${name}/active`),
  ]);
  const card = await getCard(name, activation.version ?? versions[versions.length - 1].version);
  const model = { card, versions, activation };
  /** @type {{page: string, title: string, sections: () => Promise<import("./dom.js").Leaf[]>}[]} */
  const pages = [
    { page: "", title: "Card", sections: async () => cardSections(card) },
    {
      page: "versions",
      title: "Versions",
      sections: async () =>
        number ? versionSections(model, Number(number)) : historySections(model),
    },
  ];
  if (may("score", "admin"))
    pages.push({
      page: "validation",
      title: "Validation",
      sections: async () =>
        validationSections(number ? await getCard(name, Number(number)) : card, activation.version),
    });
  if (may("score", "audit"))
    pages.push({
      page: "monitoring",
      title: "Monitoring",
      sections: () => monitoringSections(name),
    });
  const shown = pages.find((each) => each.page === page) ?? pages[0];
  return [
    pageHead(
      card.title,
      [
        code(card.name),
        card.active ? ` · version ${card.version} is active ` : " ",
        ...badges(card),
      ],
      uploadButton(),
      may("score") &&
        card.active &&
        h("a", { class: "button primary", href: `#/score/${name}` }, "Score a patient"),
    ),
    tabs(
      "Pages of this model",
      pages.map((each) => [`#/models/${name}/${each.page}`, each.title]),
      shown.title,
    ),
    ...(await shown.sections()),
  ];
}

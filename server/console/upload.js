/** Uploads an artefact, as a new model or a new version of one. */
import { call, path } from "./client.js";
import { dropZone, Outlet, openDialog } from "./controls.js";
import { go } from "./navigation.js";
import { note } from "./widgets.js";

/** @param {File} file */
async function modelNameIn(file) {
  const text = await file.text();
  let artefact;
  try {
    artefact = JSON.parse(text);
  } catch (error) {
    throw new Error(`The file is not JSON: ${error instanceof Error && error.message}`);
  }
  if (typeof artefact?.name !== "string" || !artefact.name)
    throw new Error("The file is not an artefact: it has no name.");
  return artefact.name;
}

export function openUpload() {
  const outlet = new Outlet();
  const zone = dropZone(
    "Drop an artefact, or choose one",
    "One JSON file that holds the whole model",
    (file) => {
      outlet.show();
      outlet.answer(async () => {
        // The file itself is sent, since its hash must be that of the bytes that were reviewed.
        /** @type {Version} */
        const { model, version } = await call(
          "POST",
          path`v1/models/${await modelNameIn(file)}/versions`,
          {
            body: file,
            headers: { "Content-Type": "application/json" },
          },
        );
        go(`#/models/${model}/versions/${version}`);
        return null;
      });
    },
  );
  openDialog(
    "Upload a model",
    zone.element,
    outlet.element,
    note(
      "It must pass its own checks. Uploading activates nothing: you see what would change first.",
    ),
  ).classList.add("narrow");
}

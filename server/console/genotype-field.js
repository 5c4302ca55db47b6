/** A patient's genotypes: a file, or else the alleles of each variant as typed. */
import { dropZone, labelled, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { counted } from "./format.js";
import { asField } from "./input-field.js";
import { folded, note } from "./widgets.js";

const MAX_TYPED_VARIANTS = 30;

/** How to read a genotype file. Each menu has the service's default first, as the empty value. */
export function genotypeOptions({ withSample = true } = {}) {
  const controls = {
    build: select([
      ["", "As the file says"],
      ["GRCh37", "GRCh37"],
      ["GRCh38", "GRCh38"],
    ]),
    strand: select([
      ["", "Unknown"],
      ["plus", "Forward"],
    ]),
    absent: select([
      ["", "Is missing"],
      ["reference", "Is the reference"],
    ]),
    sample: h("input", { type: "text" }),
  };
  return {
    element: folded(
      "How to read the file",
      h(
        "div",
        { class: "form-grid" },
        labelled("Genome build", controls.build),
        labelled("Strand", controls.strand),
        labelled("A site that a VCF lacks", controls.absent),
        withSample && labelled("Sample, in a VCF of several", controls.sample),
      ),
    ),
    read: () =>
      Object.fromEntries(
        Object.entries(controls)
          .filter(([, { value }]) => value)
          .map(([name, { value }]) => [name, value]),
      ),
    reset: () => {
      for (const control of Object.values(controls)) control.value = "";
    },
  };
}

/** @param {Genetics} genetics */
export function genotypeField(genetics) {
  const variants = genetics.variant_count <= MAX_TYPED_VARIANTS ? (genetics.variants ?? []) : [];
  const boxes = new Map(
    variants.map(({ id, effect, other }) => [
      id,
      h("input", { type: "text", placeholder: other && `${effect} or ${other}, twice` }),
    ]),
  );
  const typed = folded(
    "Type the alleles instead",
    h(
      "div",
      { class: "form-grid alleles" },
      [...boxes].map(([id, box]) => labelled(id, box)),
    ),
  );
  const options = genotypeOptions();
  const heldNote = note();
  /** A file, or an example that the boxes cannot show.
   * @type {unknown} */
  let held;

  const hold = (/** @type {unknown} */ value) => {
    held = value;
    if (!(value instanceof File)) zone.reset();
    fill(heldNote, value && !(value instanceof File) ? "Using the example’s genotypes." : "");
  };
  const write = (/** @type {unknown} */ value) => {
    const given = new Map(value instanceof File ? [] : Object.entries(value ?? {}));
    const fits =
      given.size > 0 &&
      [...given].every(([id, alleles]) => boxes.has(id) && typeof alleles === "string");
    for (const [id, box] of boxes) box.value = fits ? given.get(id) : "";
    typed.open = fits;
    hold(fits ? undefined : value);
    if (!(value instanceof File)) options.reset();
  };
  const read = () => {
    const entries = [...boxes]
      .map(([id, box]) => [id, box.value.trim()])
      .filter(([, alleles]) => alleles);
    return held ?? (entries.length > 0 ? Object.fromEntries(entries) : undefined);
  };
  const zone = dropZone(
    "Drop a genotype file, or choose one",
    "VCF, 23andMe or AncestryDNA, compressed or not",
    (file) => {
      write(file);
      zone.element.dispatchEvent(new Event("input", { bubbles: true }));
    },
  );
  typed.addEventListener("input", () => hold(undefined));

  const element = h(
    "div",
    { class: "stack tight" },
    zone.element,
    heldNote,
    options.element,
    boxes.size > 0 && typed,
  );
  const hint = `The model reads ${counted(genetics.variant_count, "variant")}.`;
  const field = asField(
    "genotypes",
    "Genotypes",
    hint,
    { element, read, write },
    "Genotypes: drop a genotype file, or choose one",
  );
  field.element.classList.add("wide");
  /** @param {string} [variant] */
  const focus = (variant = "") => {
    const box = held || field.read() === null ? undefined : boxes.get(variant);
    typed.open ||= Boolean(box);
    (box ?? field).focus();
  };
  return { ...field, focus, options: options.read };
}

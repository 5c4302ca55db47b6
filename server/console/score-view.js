/** Scores one patient. */
import { ApiError, call, getCard, path } from "./client.js";
import { button, copyButton, form, Outlet, submitButton } from "./controls.js";
import { curlCommand } from "./curl.js";
import { h } from "./dom.js";
import { counted, plain } from "./format.js";
import { withModelPicker } from "./model-picker.js";
import { patientForm } from "./patient-form.js";
import { inputTitle } from "./quantity.js";
import { refusalSection, resultSections } from "./result.js";
import { bullets, code, evidenceNotice, facts, folded, note, notice, panel } from "./widgets.js";

/**
 * @param {Card} card
 * @param {ScoreRequest} request
 * @param {File | undefined} file
 * @returns {Promise<Result>} */
function score(card, request, file) {
  const target = path`v1/models/${card.name}/score`;
  if (!file) return call("POST", target, { body: request });
  const body = new FormData();
  body.append("request", JSON.stringify(request));
  body.append("genotypes", file, "genotypes"); // its own name may be the patient's
  return call("POST", target, { body });
}

/** @param {string} command */
function curlSection(command) {
  return folded(
    "The same call with curl",
    h("pre", {}, command),
    h(
      "div",
      { class: "actions" },
      copyButton(command),
      note("Set ", code("KEY"), " to your key first."),
    ),
  );
}

/** @param {Card} card */
function scorer(card) {
  const patient = patientForm(card);
  const outlet = new Outlet();

  /** @param {unknown} error */
  const explainRefusal = (error) => {
    if (!(error instanceof ApiError && error.status === 422 && error.problem.errors)) throw error;
    const { type, errors } = error.problem;
    if (type?.endsWith(":not-applicable")) return refusalSection("not_applicable", errors);
    const names = patient.complain(errors);
    if (names.length === 0) throw error;
    return notice(
      "danger",
      `Not scored: check ${counted(names.length, "answer")}.`,
      bullets(
        names.map((name) => button(inputTitle(card, name), () => patient.focus(name), "link")),
      ),
    );
  };

  const submit = () =>
    outlet.answer(async () => {
      const { request, file } = patient.read();
      patient.complain([]);
      return score(card, request, file).then(
        async (result) => [
          // Another version may have been activated since the form was made.
          ...resultSections(
            result.version === card.version ? card : await getCard(card.name, result.version),
            result,
            patient.focus,
          ),
          curlSection(curlCommand(path`v1/models/${card.name}/score`, request, file)),
        ],
        explainRefusal,
      );
    });

  /** @param {Record<string, unknown>} inputs */
  const startOver = (inputs) => {
    patient.write(inputs);
    showInvitation();
  };
  const tryExample = () => {
    startOver(card.example.inputs);
    submit();
  };
  const showInvitation = () =>
    outlet.show(
      evidenceNotice(card.evidence),
      h(
        "div",
        { class: "invitation" },
        h("p", {}, "Answer the questions, then press Score."),
        note(
          "Tick Unknown for what you cannot find out. You then get the lowest and highest result that is possible.",
        ),
        button("Score an example patient", tryExample),
      ),
      facts([
        ["Predicts", plain(card.about?.outcome)],
        ["Made for", plain(card.about?.population)],
        ["Source", plain(card.about?.citation)],
        ["More", h("a", { href: `#/models/${card.name}` }, "Equation and limits")],
      ]),
    );

  // A result never stays beside answers that did not produce it.
  patient.element.addEventListener("input", () => {
    if (outlet.isBusy || outlet.element.querySelector(".verdict"))
      outlet.show(
        h(
          "div",
          { class: "invitation" },
          h("p", {}, "The answers have changed."),
          button("Score again", submit),
        ),
      );
  });
  showInvitation();
  return h(
    "div",
    { class: "columns" },
    panel(
      "Patient",
      form(
        submit,
        patient.element,
        h(
          "div",
          { class: "actions" },
          submitButton("Score"),
          button("Fill in an example", () => startOver(card.example.inputs)),
          button("Clear", () => startOver({})),
        ),
      ),
    ),
    panel("Result", outlet.element),
  );
}

/** @param {string[]} parts */
export function scoreView([model]) {
  const lead = "Each result is explained, and recorded in the audit log.";
  return withModelPicker({ name: "score", title: "Score a patient", lead, view: scorer }, model);
}

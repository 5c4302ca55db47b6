"""An erratum from its discovery to the auditor's visit, as docs/changing-a-model.md tells it."""
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import logistic, small_logistic
from tests.support.programs import oncorisk, wait_until

# At BMI 27 the weight 0.2 gives 0.142 and 0.5 gives 0.182, on either side of the cut at 0.15.
PATIENTS = {
    "missed": {"copd": True, "bmi": 27},
    "high either way": {"copd": True, "bmi": 35},
    "untouched": {"copd": False, "bmi": 27},
}
WEIGHTS = {1: 0.2, 2: 0.5}


@pytest.mark.threads
def test_an_erratum_is_weighed_switched_to_under_load_recalled_and_proved(daemon, tmp_path):
    clinic = daemon.api.new_client("clinic", "score")
    admin, auditor = (daemon.api.new_client(role, role).key for role in ("admin", "audit"))

    def run(key, line, *more, **options):
        return daemon.command(*line.split(), *more, key=key, **options).stdout

    def rows(text):
        return [line.split() for line in text.splitlines()]

    run(admin, "models push small -", stdin=json.dumps(small_logistic(copd_weight=WEIGHTS[1])))
    run(admin, "models activate small 1")
    results = [clinic.score("small", inputs, subject=name) for name, inputs in PATIENTS.items()]
    (tmp_path / "head.json").write_text(run(auditor, "audit head"))

    corrected = json.dumps(small_logistic(copd_weight=WEIGHTS[2]))
    change = ["terms.copd.weight", "changed", "0.2", "0.5"]
    assert change in rows(run(admin, "models push small - --dry-run", stdin=corrected))
    run(admin, "models push small -", stdin=corrected)
    assert change in rows(run(admin, "models diff small 2"))
    assert rows(run(admin, "models impact small 2"))[-3:] == [
        ["low", "low", "1"],
        ["low", "high", "1"],
        ["high", "high", "1"],
    ]

    stop, noon = threading.Event(), []

    def keep_scoring(desk):
        while not stop.is_set():
            noon.append(clinic.score("small", PATIENTS["missed"], subject=f"{desk}-{len(noon)}"))

    with ThreadPoolExecutor(3) as pool:
        desks = [pool.submit(keep_scoring, desk) for desk in range(3)]
        try:
            wait_until(lambda: len(noon) > 10)
            run(admin, "models activate small 2 --replacing 1")
            switched_at = len(noon)
            wait_until(lambda: len(noon) > switched_at + 10)
        finally:
            stop.set()
        for desk in desks:
            desk.result()
    assert {result["version"] for result in noon} == {1, 2}
    for result in noon:
        expected = logistic(-2 + WEIGHTS[result["version"]])
        assert result["outputs"]["probability"] == pytest.approx(expected)

    run(admin, "models withdraw small 1 --reason", "The COPD weight is 0.5.")
    run(admin, "models recall small 1", status=1)
    recall = json.loads(run(auditor, "models recall small 1 --json"))
    wronged = [results[0]] + [result for result in noon if result["version"] == 1]
    assert {(row["id"], row["subject"]) for row in recall["subjects"]} == {
        (result["id"], result["subject"]) for result in wronged
    }
    first = ["clinic", "missed", results[0]["id"], results[0]["scored_at"], "band"]
    assert [*first, "low", "0.1419", "high", "0.1824"] in rows(
        run(auditor, "models recall small 1")
    )
    assert "weight is 0.5" in run(auditor, "audit search --client clinic --subject missed")
    assert ["Identical", "yes"] in rows(run(auditor, "replay", results[0]["id"]))

    log = tmp_path / "log.ndjson"
    verify = ["audit", "verify", "--export", log, "--head", tmp_path / "head.json"]
    log.write_text(run(auditor, "audit export"))
    oncorisk(*verify)
    log.write_text(log.read_text().replace('"client":"clinic"', '"client":"nobody"', 1))
    number = results[0]["id"].partition("-")[0]
    assert f"entry {number} " in oncorisk(*verify, status=1).stderr

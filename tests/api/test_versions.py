"""Uploading, comparing, activating and withdrawing versions."""
import hashlib
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.artefacts import NODULE, constant, shipped, small_logistic
from tests.support.client import Client
from tests.support.faults import FaultyDaemon
from tests.support.programs import Daemon, oncorisk, wait_until
from tests.support.records import tampering

COPD = {"copd": True, "bmi": 27}
VERSIONS = "/v1/models/small/versions"


def changed(**members):
    """The small model with some of its objects' members set, or with None removed."""
    artefact = small_logistic()
    for name, value in members.items():
        if isinstance(value, dict):
            value = {**artefact[name], **value}
            value = {key: member for key, member in value.items() if member is not None}
        artefact[name] = value
    return artefact


def long_notes(first):
    return small_logistic(about={"notes": [str(first + n) for n in range(1500)]})


def actions(api, after):
    return [(entry["action"], entry["status"]) for entry in api.entries(after)]


def test_an_upload_is_a_new_inactive_version_and_the_same_bytes_change_nothing(daemon):
    api = daemon.api
    api.publish(small_logistic())
    text = json.dumps(small_logistic(copd_weight=0.6), indent=3).encode()
    start = api.entry_count()
    first = api.post(VERSIONS, text).expect(201).json
    assert (first["version"], first["active"]) == (2, False)
    assert first["sha256"] == hashlib.sha256(text).hexdigest()
    assert api.post(VERSIONS, text).expect(200).json == first
    assert actions(api, start) == [("upload", "done")]
    assert api.get(f"{VERSIONS}/2/artefact").body == text
    assert api.score("small", COPD)["outputs"]["probability"] == pytest.approx(0.182425524)
    clinic = api.new_client("clinic", "score")
    clinic.post("/v1/models/small/score?version=2", {"inputs": COPD}).expect(403)


def test_a_bad_artefact_is_refused_and_the_live_version_is_untouched(daemon):
    def checked(weight):
        check = {"inputs": COPD, "outputs": {"probability": 0.182425524}}
        return small_logistic(copd_weight=weight, checks=[check])

    def with_term(value):
        return changed(terms=[{"name": "x", "value": value, "weight": 0}])

    daemon.api.publish(checked(0.5))
    cases = [
        (checked(5.0), 422, "/checks/0"),
        (b"", 400, ""),
        (json.dumps(checked(0.5)).encode()[:-20], 400, "line"),
        (b'{"format": 1, "format": 1}', 422, "format"),
        (b"\xff\xfe{\x00}\x00", 400, ""),
        (b'{"about":' + b"[" * 100000, 400, "nest"),
        (with_term("(" * 5000 + "bmi" + ")" * 5000), 422, "/terms/0/value"),
        (with_term("bim"), 422, "bmi"),
        (changed(checks=[]), 422, "/checks"),
        (changed(format=2), 422, "/format"),
        (changed(name="other"), 422, "/name"),
        (changed(intercepts=1), 422, "intercept"),
    ]
    for (artefact, status, said), query in itertools.product(cases, ["", "?dry_run=true"]):
        reply = daemon.api.post(VERSIONS + query, artefact)
        assert reply.status == status and said in reply.json["detail"], reply.json
    assert len(daemon.api.get(VERSIONS).json["versions"]) == 1
    assert daemon.api.score("small", COPD)["version"] == 1


def test_a_dry_run_stores_nothing_and_says_what_differs(daemon):
    api = daemon.api
    first = api.post(f"{VERSIONS}?dry_run=true", small_logistic()).expect(200).json
    assert (first["version"], first["new"]) == (1, True)
    api.get(VERSIONS).expect(404)
    api.publish(small_logistic())
    api.upload(small_logistic(copd_weight=0.7))
    start = api.entry_count()
    reply = api.post(f"{VERSIONS}?dry_run=true", small_logistic(copd_weight=0.6)).expect(200).json
    assert (reply["version"], reply["from"], reply["breaking"]) == (3, 1, None)
    assert reply["changes"] == [
        {"path": "terms.copd.weight", "change": "changed", "before": 0.5, "after": 0.6}
    ]
    assert not api.put("/v1/models/small/active?dry_run=true", {"version": 2}).json["active"]
    assert api.entry_count() == start
    api.put("/v1/models/small/active?dry_run=1", {"version": 2}).expect(400)
    assert api.get("/v1/models/small/active").json["version"] == 1


def test_the_difference_names_inputs_terms_and_cuts_and_ignores_layout(daemon):
    api = daemon.api
    api.publish(small_logistic())
    copd, bmi = small_logistic()["terms"]
    api.upload(changed(intercept=-2.0, terms=[bmi, copd])).expect(201)
    assert api.get(f"{VERSIONS}/2/difference").json["changes"] == []
    smoker = {"name": "smoker", "value": "smoker", "weight": 1}
    third = changed(
        inputs={"smoker": {"type": "boolean"}},
        terms=[smoker, bmi],
        bands={"cuts": [0.2]},
        checks=[{"inputs": {"smoker": False, "bmi": 27}, "outputs": {"probability": 0.119202922}}],
    )
    api.upload(third).expect(201)
    difference = api.get(f"{VERSIONS}/3/difference?from=2").expect(200).json
    assert "smoker" in difference["breaking"]
    assert [change for change in difference["changes"] if "checks" not in change["path"]] == [
        {"path": "inputs.smoker", "change": "added", "after": {"type": "boolean"}},
        {"path": "terms.smoker", "change": "added", "after": smoker},
        {"path": "terms.copd", "change": "removed", "before": copd},
        {"path": "bands.cuts", "change": "changed", "before": [0.15], "after": [0.2]},
    ]
    api.upload(long_notes(0))
    api.upload(long_notes(1))
    difference = api.get(f"{VERSIONS}/5/difference?from=4").json
    assert (difference["change_count"], len(difference["changes"])) == (1500, 1000)


def test_a_version_that_would_break_callers_needs_saying_so(daemon):
    api = daemon.api
    api.publish(small_logistic())
    output, bmi = small_logistic()["outputs"]["probability"], small_logistic()["inputs"]["bmi"]
    one_term = [{"name": "bmi", "value": "bmi - 27", "weight": 0.05}]
    check = {"inputs": {"bmi": 27}, "outputs": {"probability": 0.119202922}}
    breaking = {
        "band low is lost": changed(bands={"names": ["lower", "high"]}),
        "changes its type or horizon": changed(
            outputs={"probability": {**output, "horizon_years": 5}}
        ),
        "copd changes its type": changed(
            inputs={"copd": {"type": "number", "min": 0, "max": 1}},
            checks=[{**check, "inputs": {"copd": 0, "bmi": 27}}],
        ),
        "extra is newly required": changed(
            inputs={"extra": bmi},
            terms=[{"name": "extra", "value": "extra - 27", "weight": 1}],
            checks=[{**check, "inputs": {"extra": 27}}],
        ),
        "probability is lost": constant("small", 1),
    }
    for reason, artefact in breaking.items():
        version = api.upload(artefact).expect(201).json["version"]
        assert reason in api.activate("small", version).expect(409).json["detail"]
    api.activate("small", version, breaking=True).expect(200)
    api.activate("small", 1, breaking=True).expect(200)

    # copd is in the shared vocabulary, so callers may go on sending it.
    harmless = changed(inputs={"copd": None}, terms=one_term, checks=[check])
    api.activate("small", api.upload(harmless).json["version"]).expect(200)
    api.score("small", COPD)


def test_asking_for_what_callers_could_leave_out_would_break_them(daemon):
    api = daemon.api
    underived, with_height = shipped("plcom2012"), shipped("plcom2012")
    del underived["inputs"]["bmi"]["derived"]
    with_height["terms"].append({"name": "height", "value": "height_cm - 170", "weight": 0.01})
    for artefact, name in (underived, "bmi"), (with_height, "height_cm"):
        first = artefact["checks"][0]
        artefact["checks"] = [{**first, "inputs": {**first["inputs"], "height_cm": 170}}]
        artefact.pop("example", None)
        version = api.upload(artefact).expect(201).json["version"]
        refusal = api.activate("plcom2012", version).expect(409).json["detail"]
        assert f"{name} is newly required" in refusal


@pytest.mark.threads
def test_of_admins_who_saw_the_same_version_only_one_replaces_it(daemon):
    api, path = daemon.api, "/v1/models/c/active"
    for value in range(9):
        api.upload(constant("c", value))
    assert api.get(path).headers["ETag"] == '"0"'
    seen = api.put(path, {"version": 1}, {"If-Match": '"0"'}).expect(200).headers["ETag"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda n: api.put(path, {"version": n}, {"If-Match": seen}), range(2, 10))
        )
    assert sorted(reply.status for reply in replies) == [200] + [412] * 7
    winner = next(reply.json["version"] for reply in replies if reply.status == 200)
    assert api.get(path).json == {"model": "c", "version": winner, "previous": 1}
    api.put(path, {"version": 1}, {"If-Match": str(winner)}).expect(400)
    api.put(path, {"version": 1}, {"If-Match": f'W/"{winner}"'}).expect(412)
    api.put(path, {"version": 1}, {"If-Match": f'"77", "{winner}"'}).expect(200)


def test_a_second_key_activates_what_the_first_uploaded_and_either_rolls_back(tmp_path):
    with Daemon(tmp_path, "--second-key") as daemon:
        first, second = daemon.api, daemon.api.new_client("deputy", "admin")
        for version in (1, 2):
            first.upload(constant("c", version))
            assert "another" in first.activate("c", version).expect(403).json["detail"]
            second.activate("c", version).expect(200)
        first.activate("c", 1).expect(200)


def test_versions_and_answers_survive_a_kill(daemon):
    for weight in (0.5, 0.6, 0.7, 0.8):
        daemon.api.publish(small_logistic(copd_weight=weight))
    daemon.api.activate("small", 2).expect(200)
    daemon.api.withdraw("small", 4).expect(200)
    score, versions = daemon.api.score("small", COPD), daemon.api.get(VERSIONS).json
    daemon.kill()
    api = daemon.start().api
    assert api.get(VERSIONS).json == versions
    assert api.get("/v1/models/small/active").json == {
        "model": "small",
        "version": 2,
        "previous": 3,
    }
    assert api.score("small", COPD)["outputs"] == score["outputs"]
    assert api.get(f"/v1/scores/{score['id']}").json["outputs"] == score["outputs"]


@pytest.mark.parametrize("restarted", [False, True])
def test_list_probe_and_score_agree_on_a_withdrawn_version(daemon, restarted):
    daemon.api.publish(small_logistic())
    clinic = daemon.api.new_client("clinic", "score")
    score = clinic.score("small", COPD, {"Idempotency-Key": "first"})
    daemon.api.withdraw("small", 1, "Wrong sign.").expect(409)
    mark = daemon.api.withdraw("small", 1, "Wrong sign.", breaking=True).json["withdrawn"]
    assert daemon.api.withdraw("small", 1, "Again.").expect(200).json["withdrawn"] == mark
    if restarted:
        clinic = Client(daemon.restart().url, clinic.key)
    api = daemon.api

    assert "small" not in [model["name"] for model in clinic.get("/v1/models").json["models"]]
    listed = next(
        model for model in api.get("/v1/models").json["models"] if model["name"] == "small"
    )
    for shown in (listed, api.get("/v1/models/small").json, *api.get(VERSIONS).json["versions"]):
        assert (shown["active"], shown["withdrawn"]) == (False, mark)
    assert b'model_active_version{model="small"}' not in api.get("/metrics").body
    for client, query in itertools.product([api, clinic], ["", "?version=1"]):
        reply = client.post(f"/v1/models/small/score{query}", {"inputs": COPD}).expect(410)
        assert "Wrong sign." in reply.json["detail"]
        clinic.get(f"/v1/models/small{query}").expect(410)
    for path in ("/v2/models/small/ready", "/v2/models/small/versions/1/ready"):
        assert clinic.get(path).status != 200
    assert b'"small"' not in clinic.post("/v1/assess", {"inputs": COPD}).expect(200).body
    api.activate("small", 1, breaking=True).expect(410)
    assert api.upload(small_logistic()).expect(200).json["withdrawn"] == mark

    assert clinic.score("small", COPD, {"Idempotency-Key": "first"}) == {**score, "withdrawn": mark}
    assert clinic.get(f"/v1/scores/{score['id']}").json["withdrawn"] == mark
    assert clinic.post(f"/v1/scores/{score['id']}/replay").expect(200).json["identical"]

    api.upload(constant("small", 1))
    api.activate("small", 2).expect(409)
    api.publish(small_logistic(copd_weight=0.6))
    assert "withdrawn" not in clinic.score("small", COPD)


def test_a_withdrawal_needs_a_reason_and_cannot_be_quietly_undone(tmp_path):
    daemon = Daemon(tmp_path)
    with daemon:
        daemon.api.upload(small_logistic())
        for reason in ("", " \n", "x" * 501):
            assert list(daemon.api.withdraw("small", 1, reason).expect(422).errors) == ["/reason"]
        daemon.api.withdraw("small", 2).expect(404)
        daemon.api.withdraw("small", 1, "é" * 250).expect(200)
    for edit in (
        "UPDATE withdrawals SET reason = 'No harm.'",
        "DELETE FROM withdrawals",
    ):
        with tampering(daemon.data / "oncorisk.db") as database:
            database.execute(edit)
        refusal = oncorisk("audit", "verify", "--data", daemon.data, status=1)
        assert "withdrawals" in refusal.stderr


@pytest.mark.threads
def test_a_hundred_activations_under_load_fail_no_request(daemon):
    api, values = Client(daemon.url, daemon.key, checked=False), {1: 0.1, 2: 0.2}
    for value in values.values():
        api.publish(constant("c", value))
    big = small_logistic("big", about={"notes": ["x" * 1000] * 4000})
    stop, replies = threading.Event(), []

    def score():
        while not stop.is_set():
            replies.append(api.score("c", {}))

    with ThreadPoolExecutor(5) as pool:
        jobs = [pool.submit(score) for _ in range(4)] + [pool.submit(api.publish, big)]
        try:
            for turn in range(100):
                version = 1 + turn % 2
                api.activate("c", version).expect(200)
                assert api.score("c", {})["version"] == version
                wait_until(lambda: len(replies) > 4 * turn or any(job.done() for job in jobs[:4]))
        finally:
            stop.set()
        for job in jobs:
            job.result()
    entries = {entry["id"]: entry for entry in api.entries()}
    assert {reply["version"] for reply in replies} == {1, 2}
    for reply in replies:
        entry = entries[reply["id"]]
        assert reply["outputs"]["index"] == values[reply["version"]]
        assert (entry["version"], entry["sha256"]) == (reply["version"], reply["sha256"])


def test_the_command_pushes_shows_activates_and_rolls_back(daemon, tmp_path):
    def models(*arguments, **options):
        return daemon.command("models", *arguments, **options)

    assert "no earlier" in models("rollback", "lccm", status=1).stderr
    path = tmp_path / "small.json"
    for version, weight in enumerate((0.5, 0.6, 0.7), 1):
        path.write_text(json.dumps(small_logistic(copd_weight=weight, title="Small\x1b[2J")))
        assert f"version {version}" in models("push", "small", path).stdout
        models("activate", "small", version, "--replacing", version - 1)
    assert "already there" in models("push", "small", "-", stdin=path.read_text()).stdout
    assert models("pull", "small", 3).stdout == path.read_text()
    assert (
        "version 3 is active" in models("activate", "small", 1, "--replacing", 2, status=1).stderr
    )
    models("withdraw", "small", 2, "--reason", "Mistyped.")
    models("rollback", "small", "--dry-run")
    assert json.loads(models("show", "small", "--json").stdout)["version"] == 3
    assert json.loads(models("rollback", "small", "--json").stdout)["version"] == 1

    rows = [line.split() for line in models("list").stdout.splitlines()]
    assert ["small", "1", "yes"] in [row[:3] for row in rows]
    shown = models("show", "small", 3).stdout
    assert "Mistyped." in shown and "0.7" in shown and "\x1b" not in shown
    assert "did you mean small" in models("show", "smal", status=1).stderr
    assert "no such model" in models("show", "a/b?c", status=1).stderr
    unchecked = json.dumps(changed(checks=[]))
    assert "/checks" in models("push", "small", "-", stdin=unchecked, status=1).stderr
    models("activate", "small", "two", status=2)


@pytest.mark.threads
def test_a_score_in_progress_cannot_follow_the_withdrawal_into_the_log(tmp_path):
    with FaultyDaemon(tmp_path) as daemon, ThreadPoolExecutor(3) as pool:
        api = daemon.api
        api.publish(small_logistic())
        daemon.faults.hold_syncs = 1
        try:
            withdrawal = pool.submit(api.withdraw, "small", 1, breaking=True)
            wait_until(lambda: daemon.faults.held_syncs)
            late = pool.submit(api.try_score, "small", COPD)
            other = pool.submit(api.try_score, "lccm", NODULE)
            wait_until(lambda: b"oncorisk_audit_queue_length 3" in api.get("/metrics").body)
        finally:
            daemon.faults.hold_syncs = 0
        assert [job.result().status for job in (withdrawal, late, other)] == [200, 410, 200]
        assert [e["action"] for e in api.entries() if e.get("model") == "small"][-1] == "withdraw"

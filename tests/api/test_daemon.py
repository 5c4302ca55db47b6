"""Starting, and what an operator sees: files, logs, metrics and the audit log."""
import stat

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.programs import CANARY, Daemon, oncorisk


@pytest.mark.parametrize("program", ["oncorisk", "oncoriskd"])
def test_help_and_version(program):
    assert oncorisk("--help", program=program).stdout.startswith(f"Usage: {program}")
    assert oncorisk("--version", program=program).stdout.startswith(f"{program} 0.")
    assert "--help" in oncorisk("--nonsense", program=program, status=2).stderr


def test_the_data_folder_is_private_and_holds_no_patient_or_key_in_the_clear(daemon):
    daemon.api.score("lccm", NODULE, {"Idempotency-Key": CANARY}, subject=CANARY, user=CANARY)
    assert stat.S_IMODE(daemon.data.stat().st_mode) == 0o700
    for path in daemon.data.iterdir():
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert CANARY.encode() not in path.read_bytes()
        assert (daemon.key.encode() in path.read_bytes()) == (path.name == "admin.key")


def test_a_second_daemon_on_the_same_folder_is_refused(daemon):
    flags = ["--data", daemon.data, "--listen", "127.0.0.1:0"]
    assert "another daemon" in oncorisk(*flags, program="oncoriskd", status=1).stderr


def test_logs_and_metrics_name_routes_and_never_a_clients_text(tmp_path):
    with Daemon(tmp_path, "--log-requests") as daemon:
        daemon.api.score("lccm", NODULE, subject=CANARY)
        daemon.api.try_score(CANARY, {CANARY: CANARY}).expect(404)
        daemon.api.get(f"/{CANARY}?{CANARY}=1").expect(404)
        metrics = daemon.api.get("/metrics").body.decode()
        assert CANARY not in metrics
        assert 'oncorisk_scores_total{model="lccm",version="1",status="scored"} 1\n' in metrics
        assert 'route="/v1/models/{name}/score",status="404"} 1\n' in metrics
        requests = [(line["route"], line["status"]) for line in daemon.log() if "route" in line]
        assert requests[:3] == [
            ("/v1/models/{name}/score", 200),
            ("/v1/models/{name}/score", 404),
            (None, 404),
        ]


def test_scores_refusals_and_reads_are_all_on_the_record(daemon):
    api = daemon.api
    clinic = api.new_client("clinic", "score")
    start = api.entry_count()
    score = clinic.score("lccm", NODULE)
    clinic.try_score("lccm", {})
    clinic.post("/v1/models/lccm/score", b"{")
    clinic.get("/v1/keys").expect(403)
    clinic.get(f"/v1/scores/{score['id']}")
    for _ in range(20):
        Client(daemon.url, "ork_1_wrong").get("/v1/models").expect(401)
    entries = list(api.entries(start))
    assert [(entry.get("client"), entry["action"], entry["status"]) for entry in entries] == [
        ("clinic", "score", "scored"),
        ("clinic", "score", "invalid"),
        ("clinic", "score", "refused"),
        ("clinic", "request", "refused"),
        ("clinic", "read", "done"),
        (None, "request", "refused"),
    ]
    assert (entries[0]["id"], entries[0]["time"]) == (score["id"], score["scored_at"])
    assert "/inputs/years_quit" in api.get(f"/v1/scores/{entries[1]['id']}").errors


def test_the_log_pages_in_both_directions(daemon):
    def numbers(query, cursor):
        found, page = [], {"next": ""}
        while page["next"] is not None:
            position = f"&{cursor}={page['next']}" if page["next"] else ""
            page = daemon.api.get(f"/v1/audit?limit=7{query}{position}").expect(200).json
            found += [entry["number"] for entry in page["entries"]]
        return found

    everything = list(range(1, daemon.api.entry_count() + 1))
    assert numbers("", "after") == numbers("&order=newest", "before")[::-1] == everything

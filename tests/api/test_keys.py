"""Keys, through the API and the command."""
import json

import pytest

from tests.support.artefacts import NODULE
from tests.support.client import Client
from tests.support.programs import oncorisk


def create(api, client, *roles):
    return api.post("/v1/keys", {"client": client, "roles": roles})


def test_a_key_is_shown_once_and_stored_nowhere(daemon):
    made = create(daemon.api, "clinic", "score").expect(201).json
    assert Client(daemon.url, made["key"]).get("/v1/keys/current").json["client"] == "clinic"
    secret = made["key"][-20:].encode()
    assert secret not in daemon.api.get("/v1/keys").body + daemon.api.get("/v1/audit").body
    assert not any(
        secret in path.read_bytes() for path in [daemon.log_path, *daemon.data.iterdir()]
    )


def test_a_revoked_key_stops_at_once_and_its_client_keeps_its_results(daemon):
    old, new = (daemon.api.new_client("clinic", "score") for _ in range(2))
    score = old.score("lccm", NODULE)
    path = f"/v1/keys/{old.get('/v1/keys/current').json['id']}"
    revoked_at = daemon.api.delete(path).expect(200).json["revoked_at"]
    old.try_score("lccm", NODULE).expect(401)
    new.get(f"/v1/scores/{score['id']}").expect(200)
    assert daemon.api.delete(path).expect(200).json["revoked_at"] == revoked_at
    assert [entry["action"] for entry in daemon.api.entries()].count("revoke_key") == 1
    daemon.restart()
    Client(daemon.url, old.key).try_score("lccm", NODULE).expect(401)


def test_the_last_admin_key_cannot_be_revoked(daemon):
    assert "last admin" in daemon.api.delete("/v1/keys/1").expect(409).json["detail"]
    daemon.api.delete("/v1/keys/99").expect(404)
    daemon.api.new_client("successor", "admin").delete("/v1/keys/1").expect(200)
    daemon.api.get("/v1/keys").expect(401)


@pytest.mark.parametrize(
    "client, roles, pointer",
    [
        ("", ["score"], "/client"),
        ("x" * 65, ["score"], "/client"),
        ("two\nlines", ["score"], "/client"),
        ("clinic ", ["score"], "/client"),
        ("clinic", [], "/roles"),
        ("clinic", ["score", "root"], "/roles/1"),
    ],
)
def test_a_bad_key_request_names_its_field(api, client, roles, pointer):
    assert list(create(api, client, *roles).expect(422).errors) == [pointer]


def test_the_command_creates_lists_and_revokes(daemon):
    key = daemon.command("keys", "create", "Süd clinic", "score", "audit").stdout.strip()
    assert Client(daemon.url, key).get("/v1/keys/current").json["roles"] == ["score", "audit"]
    heading, _, row = daemon.command("keys", "list").stdout.splitlines()
    assert row.index("Süd clinic") == heading.index("CLIENT")
    assert row.index("score, audit") == heading.index("ROLES")
    assert "admin" in daemon.command("keys", "list", key=key, status=1).stderr
    daemon.command("keys", "revoke", 2)
    assert json.loads(daemon.command("keys", "list", "--json").stdout)["keys"][1]["revoked_at"]
    assert "HTTP 401" in daemon.command("keys", "list", key=key, status=1).stderr


def test_the_command_finds_its_key_or_says_why_not(shared_daemon, tmp_path):
    def run(*arguments, status=1):
        return oncorisk("keys", "list", "--url", shared_daemon.url + "/", *arguments, status=status)

    assert "--key-file" in run().stderr
    (tmp_path / "key").write_text(f" {shared_daemon.key}\r\n")
    run("--key-file", tmp_path / "key", status=0)
    (tmp_path / "key").write_text(f"{shared_daemon.key}\nand a note\n")
    assert "one key" in run("--key-file", tmp_path / "key").stderr
    address = shared_daemon.url.removeprefix("http://")
    assert "http://" in oncorisk("keys", "list", "--url", address, status=1).stderr


def test_the_folders_owner_replaces_a_lost_admin_key(daemon, tmp_path):
    lost = daemon.key
    assert "stop it first" in oncorisk("keys", "recover", "--data", daemon.data, status=1).stderr
    daemon.stop()
    (daemon.data / "admin.key").unlink()
    oncorisk("keys", "recover", "--data", daemon.data)
    assert (daemon.data / "admin.key").stat().st_mode & 0o777 == 0o600
    daemon.start().command("keys", "revoke", 1)
    Client(daemon.url, lost).get("/v1/keys").expect(401)
    made = [entry for entry in daemon.api.entries() if entry["action"] == "create_key"]
    assert len(made) == 2

    oncorisk("keys", "recover", "--data", tmp_path / "mistyped", status=1)
    assert not (tmp_path / "mistyped").exists()

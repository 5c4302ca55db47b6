"""`make install`, and the files in deploy/ that name what the daemon offers."""
import re
import subprocess

import pytest
import yaml

from tests.support.paths import BUILD, ROOT
from tests.support.programs import oncorisk

pytestmark = pytest.mark.unsanitized


def make(target, folder):
    words = ["make", "-s", target, f"BUILD={BUILD.relative_to(ROOT)}", f"DESTDIR={folder}"]
    subprocess.run([*words, "PREFIX=/opt/risk"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def shell(script, prefix):
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    return subprocess.check_output(["bash", "-ec", script], cwd=prefix, env=env, text=True)


def test_what_is_installed_works_and_can_be_removed(tmp_path):
    make("install", tmp_path)
    prefix = tmp_path / "opt/risk"
    request = '{"inputs": {"years_quit": 0, "vessel_count": 0, "nodule_count": 1}}'
    assert "0.70056" in shell(f"echo '{request}' | oncorisk score lccm -", prefix)
    page = (prefix / "share/man/man1/oncorisk-keys-create.1").read_text()
    assert "CLIENT ROLE" in page and r"\-\-key\-file" in page

    def complete(line):
        words = line.split(" ")
        return shell(
            f"""source share/bash-completion/completions/{words[0]}
            COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
            _oncorisk {words[0]} '{words[-1]}'; echo "${{COMPREPLY[@]}}" """,
            prefix,
        ).split()

    assert complete("oncorisk mo") == ["models"]
    assert complete("oncorisk keys re") == ["recover", "revoke"]
    assert complete("oncorisk keys create clinic --k") == ["--key-file"]
    assert complete("oncorisk check ") == []  # so bash offers files
    assert complete("oncoriskd --data here --tls") == ["--tls-cert", "--tls-key"]

    make("uninstall", tmp_path)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_the_alerts_use_metrics_that_exist(api):
    declared = set(re.findall(r"# TYPE (\w+)", api.get("/metrics").body.decode()))
    (group,) = yaml.safe_load((ROOT / "deploy/compose/alerts.yml").read_text())["groups"]
    used = {name for rule in group["rules"] for name in re.findall(r"oncorisk_\w+", rule["expr"])}
    assert used and {name.removesuffix("_bucket") for name in used} <= declared


def test_deployments_set_variables_that_exist():
    helps = oncorisk("--help", program="oncoriskd").stdout + oncorisk("erase", "--help").stdout
    paths = [ROOT / "Dockerfile", *(path for path in ROOT.glob("deploy/*/*") if path.is_file())]
    lines = [line for path in paths for line in path.read_text().splitlines()]
    used = re.findall(r"ONCORISK_\w+", "\n".join(line for line in lines if "# " not in line))
    assert used and all(f"[{name}]" in helps for name in used)

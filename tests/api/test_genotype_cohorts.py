"""Files of many samples, as batches and offline, and beside plink2."""
import gzip
import json
import os
import random
import shutil
import subprocess

import pytest
from pytest import approx

from tests.support.genetics import SCORE_G, genotypes_of, polygenic, random_variants
from tests.support.genotype_files import bgzip, post_cohort, post_file, vcf, vcf_of
from tests.support.lists import post_list, rows_of
from tests.support.paths import BUILD, shared
from tests.support.programs import oncorisk

AGED = polygenic("aged", inputs={"age": {"type": "number", "min": 18}}, check_inputs={"age": 20})
AGED["terms"].append({"name": "age", "value": "age - 20", "weight": 1})
FOUR = vcf_of(SCORE_G, [[1, 1, 1, None], [0, 0, 0, None], [2] * 4, [2] * 4], ["007", "B", "C", "D"])


def save(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def plink2(folder, *arguments):
    if not shutil.which("plink2"):
        pytest.skip("plink2 is not installed")
    command = ["plink2", *arguments, "--threads", 1, "--memory", 1000, "--out", folder / "plink"]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def offline_scores(folder, artefact, genotypes, *flags):
    model = save(folder, "model.json", json.dumps(artefact))
    rows = rows_of(oncorisk("score", model, "--genotypes", genotypes, *flags).stdout)
    return {row["subject"]: float(row["score"]) for row in rows}


def test_covariates_are_joined_by_sample_in_any_order(daemon, tmp_path):
    daemon.api.publish(AGED)
    covariates = "sample;ward;age\nD;x;50\nstranger;x;40\nC;x;old\n007 ;x;30\n"
    reply = post_cohort(daemon.api, "aged", bgzip(FOUR), covariates).expect(200)
    rows = rows_of(reply.body)
    assert [row["subject"] for row in rows] == ["007", "B", "C", "D"]
    assert [row["status"] for row in rows] == ["scored", "invalid", "invalid", "invalid"]
    assert float(rows[0]["score"]) == approx(9.8)
    assert rows[1]["message"].startswith("no row of covariates gives age")
    assert rows[2]["message"].startswith("line 4, column age")
    assert "2 of the model's 4" in rows[3]["message"] and "rs2: has no call" in rows[3]["message"]
    assert reply.headers["Oncorisk-Unused-Columns"] == "ward"
    assert daemon.api.get(reply.headers["Location"]).expect(200).body == reply.body

    files = [("m.json", json.dumps(AGED)), ("g.vcf", FOUR), ("c.csv", covariates)]
    model, genotypes, table = (save(tmp_path, *file) for file in files)
    offline = rows_of(oncorisk("score", model, "--genotypes", genotypes, table).stdout)
    assert offline == [{**row, "id": "", "version": ""} for row in rows]


def test_covariates_that_cannot_be_joined_are_refused(daemon):
    api = daemon.api
    api.publish(AGED)
    assert "needs age" in post_cohort(api, "aged", FOUR).expect(422).json["detail"]
    assert (
        "names a sample" in post_cohort(api, "aged", FOUR, "age\n30\n").expect(422).json["detail"]
    )
    assert "no genotypes" in post_cohort(api, "lccm", FOUR).expect(422).json["detail"]
    rows = rows_of(post_cohort(api, "aged", FOUR, "subject,age\nB,30\nB,31\nC,30\n").body)
    assert "repeated" in rows[1]["message"] and rows[2]["status"] == "scored"
    rows = rows_of(post_cohort(api, "aged", FOUR, set="age=21").expect(200).body)
    assert float(rows[1]["score"]) == approx(0.8)


@pytest.mark.parametrize("call", ["0/2", "0:1", "1/1/1", "1/.", "1|1"])
def test_one_odd_call_is_seen_in_any_column(tmp_path, call):
    model = save(tmp_path, "m.json", json.dumps(polygenic("one", SCORE_G[:1], min_coverage=0)))
    for column in (1, 5):
        calls = " ".join(call if i == column else "0|1" for i in range(6))
        file = save(tmp_path, "g.vcf", vcf([f"1 1000 rs1 G A . . . GT {calls}"], "abcdef"))
        done = oncorisk("score", model, "--genotypes", file, status=int(call == "0/2"))
        odd = 0.4 if call == "1|1" else 0.1
        expected = [] if call == "0/2" else [odd if i == column else 0.2 for i in range(6)]
        assert [float(row["score"]) for row in rows_of(done.stdout)] == approx(expected)


def test_a_cut_cohort_records_no_row(daemon):
    daemon.api.publish(polygenic())
    before = daemon.api.entry_count()
    post_cohort(daemon.api, "g", gzip.compress(FOUR)[:-9]).expect(400)
    assert [entry["status"] for entry in daemon.api.entries(before)] == ["refused"]


def test_a_sample_gets_the_same_bits_alone_in_a_batch_from_plink_and_on_one_thread(
    daemon, tmp_path
):
    rng, variants = random.Random(5), random_variants(9000, seed=5)
    for row in variants[::7]:
        row[-1] = [rng.gauss(0, 0.05) for _ in range(3)]
    artefact, samples = polygenic("many", variants), [f"S{i}" for i in range(43)]
    copies = [rng.choices([0, 1, 2, None], [9, 9, 9, 1], k=len(samples)) for _ in variants]
    daemon.api.publish(artefact)
    file = vcf_of(variants, copies, samples)
    batch = post_list(daemon.api, "many", bgzip(file), media_type="application/gzip").expect(200)
    scores = {row["subject"]: float(row["score"]) for row in rows_of(batch.body)}

    def adds(row, count):
        p, weights = row[6], row[7] if isinstance(row[7], list) else [0, row[7], 2 * row[7]]
        mean = (1 - p) ** 2 * weights[0] + 2 * p * (1 - p) * weights[1] + p * p * weights[2]
        return mean if count is None else weights[count]

    for i in (0, 31, 42):
        own = [counts[i] for counts in copies]
        assert scores[samples[i]] == approx(sum(map(adds, variants, own)), abs=1e-10)
        alone = post_file(daemon.api, "many", vcf_of(variants, [[count] for count in own]))
        typed = daemon.api.score("many", {"genotypes": genotypes_of(artefact, own)})
        assert alone.json["outputs"]["score"] == typed["outputs"]["score"] == scores[samples[i]]

    plink2(tmp_path, "--vcf", save(tmp_path, "all.vcf", file), "--make-bed")
    bed, bcf = tmp_path / "plink.bed", tmp_path / "all.bcf"
    subprocess.run(["bcftools", "view", "-Ob", "-o", bcf], input=file, check=True)
    assert offline_scores(tmp_path, artefact, bcf) == scores
    assert offline_scores(tmp_path, artefact, bed) == scores
    assert offline_scores(tmp_path, artefact, bed, "--sample", "S5") == {"S5": scores["S5"]}
    one_processor = ["taskset", "-c", str(min(os.sched_getaffinity(0))), BUILD / "oncorisk"]
    command = [*one_processor, "score", tmp_path / "model.json", "--genotypes", bed]
    rows = rows_of(subprocess.run(command, check=True, capture_output=True).stdout)
    assert {row["subject"]: float(row["score"]) for row in rows} == scores


def test_genotypes_can_come_through_a_pipe(tmp_path):
    model = save(tmp_path, "m.json", json.dumps(AGED))
    request = save(tmp_path, "r.json", '{"inputs": {"age": 22}}')
    flags = ["--genotypes", "-", "--sample", "B"]
    reply = json.loads(oncorisk("score", model, request, *flags, stdin=FOUR.decode()).stdout)
    assert reply["outputs"]["score"] == approx(1.8)


@pytest.mark.parametrize(
    "name",
    [
        "plink/hapmap3_thinned.bed",
        "vcf/1000g_3202samples_grch38.vcf.gz",
        "vcf/1000g_chr20_203samples_grch37.vcf.gz",
    ],
)
def test_sums_agree_with_plink2_to_its_printed_precision(tmp_path, name):
    """plink2 imputes from the cohort, so the artefact is given the cohort's frequencies."""
    path, rng = shared(f"data/genotypes/{name}"), random.Random(6)
    source = ["--bfile", path.with_suffix("")] if path.suffix == ".bed" else ["--vcf", path]
    source += ["--autosome", "--nonfounders", "--rm-dup", "exclude-all"]
    plink2(tmp_path, *source, "--freq", "counts")
    rows = []
    for line in (tmp_path / "plink.acount").read_text().splitlines()[1:]:
        _, variant, reference, alt, count, total = line.split()
        if variant != "." and ";" not in variant and set(reference + alt) <= set("ACGT"):
            frequency = int(count) / int(total)
            pair = rng.choice([(alt, reference, frequency), (reference, alt, 1 - frequency)])
            rows.append([variant, None, None, *pair[:2], None, pair[2], rng.gauss(0, 0.1)])
    weights = save(tmp_path, "w.txt", "".join(f"{r[0]} {r[3]} {r[-1]}\n" for r in rows))
    plink2(tmp_path, *source, "--score", weights, "cols=scoresums")
    lines = (tmp_path / "plink.sscore").read_text().splitlines()[1:]
    expected = {line.split()[0]: float(line.split()[1]) for line in lines}
    assert len(rows) > 900 and len(expected) > 200
    assert offline_scores(tmp_path, polygenic("m", rows), path) == approx(expected, rel=5e-6)

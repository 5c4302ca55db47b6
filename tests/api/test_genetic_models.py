"""The glioma scores, the pathway model, and genotypes as JSON."""
import contextlib
import itertools
import json
import math
import random
import shutil
import sqlite3

import pytest
from pytest import approx

from tests.support.genetics import (
    BASE,
    genotypes_of,
    pathway_model,
    pathway_steps,
    polygenic,
    random_variants,
)
from tests.support.genotype_files import post_file, vcf, vcf_of
from tests.support.lists import as_csv, post_list, rows_of
from tests.support.programs import oncorisk

# Zhao et al. 2018, on the forward strand: risk and other allele, odds ratio, control frequency.
GLIOMA = {
    "glioma-grs5": {
        "rs2736100": ("CA", 1.29, 0.418),
        "rs1077236": ("CA", 1.20, 0.688),
        "rs2157719": ("CT", 1.32, 0.111),
        "rs498872": ("AG", 1.35, 0.285),
        "rs6010620": ("GA", 1.35, 0.267),
    },
    "glioma-grs7": {
        "rs2853677": ("GA", 1.36, 0.375),
        "rs2735948": ("AG", 1.20, 0.146),
        "rs6589664": ("AG", 1.21, 0.271),
        "rs494560": ("GA", 1.37, 0.746),
        "rs17748": ("TC", 1.36, 0.263),
        "rs3761121": ("CT", 1.45, 0.202),
        "rs1058319": ("CT", 1.59, 0.256),
    },
}
COUNT_ODDS = {
    "glioma-grs5": [1, 1, 1.22, 1.20, 2.30, 2.77, 3.13, 3.13],
    "glioma-grs7": [1, 1, 1.62, 2.14, 2.42, 3.26, 4.09, 5.09],
}
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def glioma_genotypes(model, copies):
    pairs = zip(GLIOMA[model].items(), copies)
    return {name: snp[0][0] * count + snp[0][1] * (2 - count) for (name, snp), count in pairs}


def score_each(api, model, genotypes):
    lines = "\n".join(json.dumps({"genotypes": each}) for each in genotypes)
    reply = post_list(api, model, lines, media_type="application/x-ndjson").expect(200)
    return [json.loads(line) for line in reply.body.splitlines()]


def relative_risk(model, copies):
    pairs = zip(GLIOMA[model].values(), copies)
    return math.prod(odds**count / (1 - p + p * odds) ** 2 for (_, odds, p), count in pairs)


def chance_among_controls(model, copies):
    pairs = zip(GLIOMA[model].values(), copies)
    return math.prod(math.comb(2, n) * p**n * (1 - p) ** (2 - n) for (_, _, p), n in pairs)


@pytest.mark.parametrize(
    "model, count, mean", [("glioma-grs5", "count", 3.54), ("glioma-grs7", "table_count", 3.52)]
)
def test_every_genotype_follows_the_paper_and_controls_average_its_count(api, model, count, mean):
    everyone = list(itertools.product(range(3), repeat=len(GLIOMA[model])))
    scored = score_each(api, model, [glioma_genotypes(model, copies) for copies in everyone])
    results = [result["outputs"] for result in scored]
    chances = [chance_among_controls(model, copies) for copies in everyone]
    risks = [relative_risk(model, copies) for copies in everyone]
    assert sum(p * got[count] for p, got in zip(chances, results)) == approx(mean, abs=0.02)
    assert [got["relative_risk"] for got in results] == approx(risks, rel=1e-12)
    for i in random.Random(1).sample(range(len(everyone)), 60):
        got, odds = results[i], [snp[1] for snp in GLIOMA[model].values()]
        share = [0.5 if abs(risk - risks[i]) < 1e-9 else risk < risks[i] for risk in risks]
        assert got["percentile"] == approx(100 * sum(p * s for p, s in zip(chances, share)))
        assert got["count"] == sum(everyone[i])
        assert got["weighted"] == approx(sum(n * ratio for n, ratio in zip(everyone[i], odds)))
        assert got["count_odds_ratio"] == COUNT_ODDS[model][min(got[count], 7)]


def test_strand_order_and_case_do_not_matter(api):
    plain = glioma_genotypes("glioma-grs5", [1, 2, 0, 1, 2])
    turned = {name: call.translate(COMPLEMENT)[::-1].lower() for name, call in plain.items()}
    first, second = (api.score("glioma-grs5", {"genotypes": each}) for each in (plain, turned))
    assert first["outputs"] == second["outputs"] and second["genotypes"]["flipped"] == 5


@pytest.mark.parametrize("model", GLIOMA)
def test_missing_glioma_snps_give_the_bounds_that_trying_every_genotype_does(api, model):
    rng, names = random.Random(8), list(GLIOMA[model])
    for _ in range(8):
        known = glioma_genotypes(model, [rng.randint(0, 2) for _ in names])
        lacking = rng.sample(names, rng.randint(1, 3))
        reply = api.score(model, {"genotypes": {**known, **dict.fromkeys(lacking, "--")}})
        calls = [[glioma_genotypes(model, [n] * 7)[name] for n in range(3)] for name in lacking]
        tried = [{**known, **dict(zip(lacking, each))} for each in itertools.product(*calls)]
        results = score_each(api, model, tried)
        assert (reply["status"], reply["outputs"]) == ("bounded", None)
        for output, bounds in reply["bounds"].items():
            values = [result["outputs"][output] for result in results]
            assert bounds == approx([min(values), max(values)]), output
        bands = {result["band"] for result in results}
        assert reply["band"] == (bands.pop() if len(bands) == 1 else None)


@pytest.mark.parametrize("call", ["AG", "A", "ACC", 2, {"C": 3}])
def test_a_genotype_that_the_snp_cannot_have_is_named(api, call):
    genotypes = {**glioma_genotypes("glioma-grs5", [1] * 5), "rs2736100": call}
    reply = api.try_score("glioma-grs5", {"genotypes": genotypes}).expect(422)
    assert list(reply.errors) == ["/inputs/genotypes/rs2736100"]


def test_a_csv_can_have_a_column_for_each_snp(api):
    calls = glioma_genotypes("glioma-grs5", [1, 2, 0, 1, 2])
    rows = [{"subject": "a", **calls, "rs2736100": call} for call in ("CA", "", "AG")]
    reply = post_list(api, "glioma-grs5", as_csv(rows)).expect(200)
    whole, blank, wrong = rows_of(reply.body)
    assert float(whole["relative_risk"]) == approx(relative_risk("glioma-grs5", [1, 2, 0, 1, 2]))
    assert (blank["status"], wrong["status"]) == ("bounded", "invalid")
    assert wrong["message"].startswith("line 4, rs2736100: must be two of its alleles")
    assert "Oncorisk-Unused-Columns" not in reply.headers


def test_glioma_snps_are_found_by_position_on_grch38(api):
    records = [
        "chr5 1286401 . C A . PASS . GT 0/1",
        "chr8 129628255 . A C . PASS . GT 1/1",
        "chr9 22033367 . C T . PASS . GT 1/1",
        "chr11 118606652 . A G . PASS . GT 0/1",
        "chr20 63678486 . A G . PASS . GT 1/1",
    ]
    text = vcf(records, meta=["##contig=<ID=chr1,length=248956422>"])
    outputs = post_file(api, "glioma-grs5", text).expect(200).json["outputs"]
    assert outputs["relative_risk"] == approx(relative_risk("glioma-grs5", [1, 2, 0, 1, 2]))


def test_the_faults_of_other_scorers(daemon):
    api = daemon.api
    api.publish(polygenic())

    def score(changes, **options):
        options = {"list": True, **options}
        reply = api.score("g", {"genotypes": {**BASE, **changes}}, genotype_options=options)
        statuses = [row["status"] for row in reply["genotypes"]["list"]]
        return reply["outputs"]["score"], reply["status"], statuses[:2]

    assert score({}) == (approx(-0.2), "scored", ["matched", "ambiguous"])
    assert score({}, strand="plus") == (approx(-0.2), "scored", ["matched", "matched"])
    assert score({"rs1": "TC"}) == (approx(-0.2), "scored", ["flipped", "ambiguous"])
    assert score({"rs1": "--"}) == (approx(-0.3), "estimated", ["no_call", "ambiguous"])
    errors = api.try_score("g", {"genotypes": {"rs1": "AG", "rs2": "TT"}}).expect(422).errors
    assert "2 of the model's 4" in errors.pop("/inputs/genotypes")
    assert list(errors) == ["/inputs/genotypes/rs3", "/inputs/genotypes/rs4"]


@pytest.mark.parametrize("copies, expected", [(1, 0.5), (2, 1.0)])
def test_the_model_says_what_a_mans_x_counts_for(daemon, copies, expected):
    row = ["rs9", "X", 5000000, "A", "G", "G", 0.5, 0.5]
    sex = {"sex": {"type": "category", "values": ["female", "male"]}}
    daemon.api.publish(polygenic("x", [row], sex, {"sex": "male"}, male_x_copies=copies))
    replies = [daemon.api.score("x", {"sex": "male", "genotypes": {"rs9": c}}) for c in ("A", "AA")]
    file = vcf(["X 5000000 . G A . . . GT 1"])
    replies.append(post_file(daemon.api, "x", file, {"inputs": {"sex": "male"}}).expect(200).json)
    assert [reply["outputs"]["score"] for reply in replies] == [expected] * 3
    assert replies[0]["genotypes"]["male_x_copies"] == copies


def random_patient(rng, artefact):
    inputs = {"age": rng.randint(45, 80), "sex": rng.choice(["female", "male"])}
    copies = [rng.randint(0, 2) for _ in artefact["variants"]]
    return {**inputs, "pack_years": rng.randint(0, 60)}, copies


def test_the_pathway_demo_matches_the_papers_steps_one_by_one(api):
    artefact = api.get("/v1/models/lung-pathway-demo/versions/1/artefact").expect(200).json
    rng = random.Random(2)
    for _ in range(20):
        inputs, copies = random_patient(rng, artefact)
        genotypes = genotypes_of(artefact, copies)
        reply = api.score("lung-pathway-demo", {**inputs, "genotypes": genotypes})
        expected, _ = pathway_steps(artefact, inputs, copies)
        assert {name: reply["outputs"][name] for name in expected} == approx(expected, rel=1e-10)
        assert reply["evidence"] == "synthetic" and reply["warnings"]


def test_a_large_pathway_model_names_pathways_whose_parts_add_up(daemon):
    artefact = pathway_model(variants=3000, genes=300, pathways=60, components=4, seed=3)
    artefact["combination"] = [1, 0, 0]
    for rows in artefact["genetics"]["components"].values():
        for row in rows:
            row[1:] = [0, 0]  # so that each pathway's part of the score is that of one logit
    inputs, copies = random_patient(random.Random(4), artefact)
    check = artefact["checks"][0]
    check["outputs"], _ = pathway_steps(artefact, check["inputs"], [i % 3 for i in range(3000)])
    size = 3 * (1 + len(artefact["terms"]) + 3 * 4)
    artefact["covariance"] = [[0] * row + [1e-5] for row in range(size - 1)]
    assert f"must have {size} rows" in str(daemon.api.upload(artefact).json)
    artefact["covariance"].append([0] * size)
    daemon.api.publish(artefact)
    file = vcf_of(artefact["variants"], [[count] for count in copies])
    reply = post_file(daemon.api, "pathway", file, {"inputs": inputs}).expect(200).json
    expected, parts = pathway_steps(artefact, inputs, copies)
    assert reply["outputs"] == approx(expected, rel=1e-9)

    ranked, report = sorted(parts, key=lambda name: -parts[name][0]), reply["pathways"]
    named = report["raising"] + report["lowering"]
    assert [share["name"] for share in named] == ranked[:5] + ranked[:-6:-1]
    terms = reply["contributions"]["terms"]
    scale = terms["pathways"] / sum(part[0] for part in parts.values())
    shares = [share["contribution"] for share in named]
    assert shares == approx([scale * parts[share["name"]][0] for share in named])
    assert sum(shares) + report["others"] == approx(terms["pathways"], abs=1e-15)
    total = reply["contributions"]["baseline"] + sum(terms.values())
    assert total == approx(reply["outputs"]["score"], abs=1e-14)

    stored = daemon.api.get(f"/v1/scores/{reply['id']}").expect(200).json
    assert (stored["outputs"], stored["pathways"]) == (reply["outputs"], report)
    assert stored["intervals"] == reply["intervals"] and len(reply["intervals"]) == 3
    assert "genotypes" not in stored["inputs"]


def test_a_large_artefact_is_stored_whole_and_an_edit_to_it_is_found(daemon):
    artefact = polygenic("large", random_variants(70_000, seed=7))
    text, genotypes = json.dumps(artefact).encode(), vcf_of(artefact["variants"], [[1]] * 70_000)
    daemon.api.publish(artefact)
    before = post_file(daemon.api, "large", genotypes).expect(200).json["outputs"]
    assert before["score"] == approx(sum(row[-1] for row in artefact["variants"]))
    daemon.api.upload(artefact).expect(200)
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.data / "oncorisk.db")) as database:
        database.executescript("INSERT INTO artefact_pieces VALUES (x'00', 0, x'00')")
    daemon.start()
    assert daemon.api.get("/v1/models/large/versions/1/artefact").body == text
    assert post_file(daemon.api, "large", genotypes).expect(200).json["outputs"] == before
    daemon.stop()

    copy = shutil.copytree(daemon.data, daemon.data.with_name("copy"))
    with contextlib.closing(sqlite3.connect(copy / "oncorisk.db")) as database:
        assert not database.execute("SELECT 1 FROM artefact_pieces WHERE sha256 = x'00'").fetchall()
        database.executescript(
            "DROP TRIGGER artefact_pieces_no_delete; DELETE FROM artefact_pieces WHERE number = 1"
        )
    done = oncorisk("audit", "verify", "--data", copy, status=1)
    assert "altered" in done.stdout + done.stderr

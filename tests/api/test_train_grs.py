"""train grs, against the same steps written in R."""
import json
import random
import statistics

import pytest

from tests.support.genotype_files import PROVISIONAL
from tests.support.lists import rows_of
from tests.support.omics import Study, read_rows, write_rows
from tests.support.paths import shared
from tests.support.programs import oncorisk
from tests.support.training import IN_R, assert_weights, close_to, cross_validated

GRS = IN_R["grs"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study.simulate("grs", tmp_path_factory.mktemp("grs"))


@pytest.fixture(scope="module")
def report(study):
    return study.train()["about"]["training"]


def test_each_variant_meets_the_fate_that_was_planted(report):
    fates = report["fates"]
    assert [fates[fate] for fate in ("poorly_called", "rare", "disequilibrium")] == [1, 1, 1]
    assert sum(fates.values()) == 42
    selected = [variant for variant in report["variants"] if variant["fate"] == "selected"]
    assert [variant["id"] for variant in selected] == GRS["selected"]
    assert [variant["odds_ratio"]["value"] for variant in selected] == close_to(GRS["odds_ratio"])
    assert [variant["in_controls"] for variant in selected] == close_to(GRS["frequency"])
    alleles = {variant["id"]: variant["risk_allele"] for variant in selected}
    assert (alleles["snp1"], alleles["snp4"]) == ("G", "C")  # the alternative, and the reference


def test_provisional_reference_alleles_stay_out_of_the_artefact(study, tmp_path):
    assert "reference" in study.train("--folds", 0)["genetics"]["columns"]
    study = study.copy(tmp_path)
    path = study.folder / "cohort.vcf"
    path.write_text(path.read_text().replace("#CHROM", f"{PROVISIONAL}\n#CHROM"))
    assert "reference" not in study.train("--folds", 0)["genetics"]["columns"]


def test_the_comparison_agrees_with_proc_and_hmisc(report):
    areas = {name: model["apparent"]["value"] for name, model in report["models"].items()}
    assert areas == close_to({name: model["auc"] for name, model in GRS["models"].items()})
    fit = report["models"]["PRFLR+fmc"]["hosmer_lemeshow"]
    assert fit["p"] == close_to(GRS["hosmer_lemeshow_p"])
    pairs = {(pair["model"], pair["against"]): pair for pair in report["comparisons"]["apparent"]}
    pair = pairs["PRFLR+fmc", "cGRS"]
    ours = {
        "p": pair["auc_difference"]["p"],
        "nri": pair["nri"]["value"],
        "idi": pair["idi"]["value"],
    }
    assert ours == close_to(GRS["against_cgrs"])
    assert len(pairs) == len(report["comparisons"]["cross_validated"]) == 36
    interactions = report["interactions"]
    assert [pair["odds_ratio"]["p"] for pair in interactions] == close_to(GRS["interaction_p"])
    assert [pair["fdr"] for pair in interactions] == close_to(GRS["interaction_fdr"])


@pytest.mark.parametrize("model", [name for name in GRS["models"] if name != "fmc"])
def test_each_model_agrees_with_glm_and_scores_as_trained(model, study, tmp_path):
    artefact = study.train("--serve", model, "--folds", 0, "--predictions", tmp_path / "own.csv")
    assert_weights(artefact, GRS["models"][model])
    (tmp_path / "model.json").write_text(json.dumps(artefact))
    files = ["--genotypes", study.folder / "cohort.vcf", study.folder / "cohort.csv"]
    scored = rows_of(oncorisk("score", tmp_path / "model.json", *files).stdout)
    by_sample = {row["subject"]: row for row in scored}
    own = read_rows(tmp_path / "own.csv")
    for row in own:
        served = by_sample[row["sample"]]
        assert served["status"] == ("scored" if row["probability"] else "bounded")
        assert abs(float(served["probability"] or 0) - float(row["probability"] or 0)) < 1e-12
    assert 0 < sum(not row["probability"] for row in own) < 100
    request = tmp_path / "request.json"
    request.write_text(json.dumps({"inputs": artefact["checks"][1]["inputs"]}))
    reply = json.loads(oncorisk("score", tmp_path / "model.json", request).stdout)
    low, high = reply["intervals"]["probability"]
    assert low < reply["outputs"]["probability"] < high


def test_the_daemon_serves_it_with_an_interval(study, daemon):
    artefact = study.train("--prevalence", 0.00005, "--folds", 0)
    daemon.api.publish(artefact)
    check = artefact["checks"][1]
    reply = daemon.api.score("local-grs", check["inputs"])
    assert reply["outputs"] == pytest.approx(check["outputs"], rel=1e-12)
    low, high = reply["intervals"]["probability"]
    assert low < reply["outputs"]["probability"] < high < 0.001


def test_the_seed_alone_decides_the_result(study):
    one, many = (study.train("--bootstrap", 3, "--threads", threads) for threads in (1, 3))
    assert one == many and "bootstrap_corrected" in one["about"]["training"]["models"]["cGRS"]


def test_shuffled_outcomes_give_half(tmp_path):
    study = Study.simulate("grs", tmp_path, "--people", 600)
    outcomes = [row["glioma"] for row in study.rows("cohort.csv")]
    areas = []
    for seed in range(8):
        shuffled = random.Random(seed).sample(outcomes, len(outcomes))
        study.edit("cohort.csv", lambda row: {"glioma": shuffled.pop()})
        areas.append(cross_validated(study.train("--association-p", 0.3, "--select", 0.3)))
    assert statistics.mean(areas) == pytest.approx(0.5, abs=0.04)
    nothing = study.train("--association-p", 1e-9)
    assert "variants" not in nothing and "No variant" in nothing["about"]["notes"][-1]


def test_selection_among_thousands_of_real_variants_is_seen_through(tmp_path):
    bed = shared("data/genotypes/plink/hapmap3_thinned.bed")
    ids = [line.split()[1] for line in bed.with_suffix(".fam").read_text().splitlines()]
    draw = random.Random(1)
    write_rows(tmp_path / "people.csv", [{"IID": id, "y": draw.randint(0, 1)} for id in ids])
    options = ["--phenotypes", tmp_path / "people.csv", "--outcome", "y", "--max-variants", 12]
    artefact = json.loads(oncorisk("train", "grs", bed, *options, "--folds", 3).stdout)
    assert artefact["about"]["training"]["performance"]["apparent"]["value"] > 0.68
    assert cross_validated(artefact) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda row: {"subject": row["subject"][1:]}, "only 0 of the table's 1900 sample ids"),
        (lambda row: {"subject": "P000001"}, "line 3, column subject: repeats the id of line 2"),
        (lambda row: {"glioma": 0}, "too few events"),
        (lambda row: {"family_history": "no"}, "'family_history' has the same value"),
        (lambda row: {"family_history": row["glioma"]}, "family_history"),
    ],
)
def test_bad_phenotypes_are_refused_by_name(study, tmp_path, change, words):
    copy = study.copy(tmp_path)
    copy.edit("cohort.csv", change)
    assert words in copy.refusal()

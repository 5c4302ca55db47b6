"""train refit on genetic models, and on those whose result is more than one weighted sum."""
import json
import math
import random

import numpy
import pytest

from tests.support.artefacts import logistic, shipped
from tests.support.genetics import polygenic, random_variants
from tests.support.genotype_files import vcf_of
from tests.support.lists import rows_of
from tests.support.omics import Study, read_rows, write_rows
from tests.support.programs import oncorisk

PEOPLE = 400


def logit(text):
    return math.log(float(text) / (1 - float(text)))


def newton(scores, outcomes):
    """A logistic regression's intercept and slope."""
    x, beta = numpy.column_stack([numpy.ones(len(scores)), scores]), numpy.zeros(2)
    for _ in range(30):
        p = 1 / (1 + numpy.exp(-x @ beta))
        beta += numpy.linalg.solve(x.T * (p * (1 - p)) @ x, x.T @ (outcomes - p))
    return beta


class Site:
    """A model, a table of people and perhaps their genotypes. Outcomes follow the model's score."""

    def __init__(self, folder, model, people, log_odds, genotypes=None):
        self.model, self.table, self.new = model, folder / "people.csv", folder / "new.json"
        self.files = [self.table, *(["--genotypes", genotypes] if genotypes else [])]
        write_rows(self.table, people)
        self.before = {
            subject: log_odds(row)
            for subject, row in self.scored(model).items()
            if row["status"] in ("scored", "estimated")
        }
        rng, mean = random.Random(1), numpy.mean(list(self.before.values()))
        for person in people:
            chance = logistic(self.before.get(person["subject"], mean) - mean)
            person["ill"] = int(rng.random() < chance)
        self.ill = {person["subject"]: person["ill"] for person in people}
        write_rows(self.table, rng.sample(people, len(people)))

    def scored(self, model):
        printed = oncorisk("score", model, *self.files, status=None).stdout
        return {row["subject"]: row for row in rows_of(printed)}

    def refit(self, *options, model=None, status=0):
        words = ["train", "refit", model or self.model, *self.files, "--outcome", "ill"]
        done = oncorisk(*words, *options, status=status)
        self.new.write_text(done.stdout)
        return done

    def check_calibration(self, *options, output="probability", model=None):
        done = self.refit("--only", "calibration", *options, model=model)
        outcomes = numpy.array([self.ill[subject] for subject in self.before])
        intercept, slope = newton(list(self.before.values()), outcomes)
        after = self.scored(self.new)
        for subject, score in self.before.items():
            assert logit(after[subject][output]) == pytest.approx(
                intercept + slope * score, abs=1e-6
            )
        return done

    def check_cuts(self):
        self.refit("--only", "cuts", "--rule", "quantiles", "--bands", "a,b")
        bands = [row["band"] for row in self.scored(self.new).values()]
        assert 0.4 < bands.count("a") / len(self.before) < 0.6


def genotyped(folder, variants):
    rng, ids = random.Random(2), [f"S{i}" for i in range(PEOPLE)]
    copies = [[rng.randrange(3) for _ in ids] for _ in variants]
    path = folder / "cohort.vcf"
    path.write_bytes(vcf_of(variants, copies, ids))
    return [{"subject": subject} for subject in [*ids, "not-genotyped"]], path


def test_a_polygenic_score_becomes_a_risk(tmp_path):
    variants = random_variants(1200, seed=3)
    people, vcf = genotyped(tmp_path, variants)
    (tmp_path / "pgs.json").write_text(json.dumps(polygenic("pgs", variants)))
    site = Site(tmp_path, tmp_path / "pgs.json", people, lambda row: float(row["score"]), vcf)
    done = site.check_calibration("--representative")
    artefact = json.loads(done.stdout)
    assert artefact["variants"] == variants and artefact["covariance"]
    assert "genotypes" in artefact["about"]["training"]["data_sha256"]
    assert "1 are not among the genotypes" in done.stderr
    site.check_cuts()
    lines = [line.split("\t") for line in vcf.read_text().splitlines()]
    uncalled = [cells if cells[0][0] == "#" else [*cells[:-1], "./."] for cells in lines]
    vcf.write_text("".join("\t".join(cells) + "\n" for cells in uncalled))
    assert "1 have too few of the model's variants" in site.refit().stderr
    write_rows(site.table, read_rows(site.table) * 2)
    assert "repeated" in site.refit(status=1).stderr


def test_a_glioma_score_is_recalibrated_and_cut(tmp_path):
    variants = [
        [name, chromosome, position, effect, other, other, frequency, 0]
        for name, chromosome, position, _, effect, other, frequency, _ in shipped("glioma-grs5")[
            "variants"
        ]
    ]
    people, vcf = genotyped(tmp_path, variants)
    site = Site(
        tmp_path, "glioma-grs5", people, lambda row: math.log(float(row["relative_risk"])), vcf
    )
    site.check_calibration()
    site.check_cuts()


def test_a_pathway_model_gains_a_probability_and_keeps_its_subtypes(tmp_path):
    study = Study.simulate("pathway", tmp_path / "study", "--people", PEOPLE, "--features", 900)
    model = tmp_path / "pathway.json"
    model.write_text(json.dumps(study.train("--resamplings", 2, "--folds", 0, "--max-snps", 2)))
    subtypes = ["p_adenocarcinoma", "p_squamous", "p_other"]
    people = [{"subject": row.pop("sample"), **row} for row in study.rows("training.csv")]

    def any_cancer(row):
        return logit(sum(float(row[name]) for name in subtypes))

    site = Site(tmp_path, model, people, any_cancer, study.folder / "cohort.bed")
    before = site.scored(model)
    site.check_calibration("--prevalence", 0.02, output="case_control_probability")
    after = site.scored(site.new)
    for name in ["score", *subtypes]:
        assert all(after[subject][name] == before[subject][name] for subject in site.before)
    site.check_calibration(model=site.new.rename(tmp_path / "second.json"))
    site.check_cuts()


@pytest.mark.parametrize("name", ["bach", "spitz"])
def test_a_risk_of_several_parts_is_recalibrated_as_a_whole(name, tmp_path):
    rng, usual = random.Random(4), shipped(name)["checks"][0]["inputs"]
    people = [{**usual, "subject": f"S{i}", "age": rng.randrange(60, 80)} for i in range(PEOPLE)]
    site = Site(tmp_path, name, people, lambda row: logit(row["probability"]))
    artefact = json.loads(site.check_calibration("--representative").stdout)
    original = shipped(name)["outputs"]["probability"]
    assert artefact["terms"] == shipped(name)["terms"]
    assert list(artefact["outputs"]) == ["probability"]
    assert artefact["outputs"]["probability"]["horizon_years"] == original["horizon_years"]

    site.refit("--only", "intercept")
    risks = [float(row["probability"]) for row in site.scored(site.new).values()]
    assert sum(risks) == pytest.approx(sum(site.ill.values()))
    refusal = site.refit("--only", "calibration", "--time", "age", status=1).stderr
    assert "without --time" in refusal

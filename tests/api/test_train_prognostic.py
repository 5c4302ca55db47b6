"""oncorisk train prognostic and oncorisk combat, on simulated studies and on public data."""
import csv
import io
import json
import math
import random

import pytest

from tests.support.omics import Study, read_rows, write_rows
from tests.support.paths import shared
from tests.support.programs import oncorisk

QUICK = ["--folds", 0]
PLANTED = {f"GENE{number}" for number in range(1, 7)}
LCPI_GENES = "VANGL1,GNAI3,CTSB,ANKRD11,ITPKB,KIAA0101,PLOD2"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return Study.simulate("prognostic", tmp_path_factory.mktemp("small"), "--features", 300)


@pytest.fixture
def study(small, tmp_path):
    return small.copy(tmp_path)


@pytest.fixture(scope="module")
def model(small):
    return small.train("--folds", 5, "--predictions", small.folder / "predictions")


def weights(model):
    return {term["name"]: term["weight"] for term in model["terms"]}


def matrix_of(text):
    header, *rows = csv.reader(io.StringIO(text))
    return {row[0]: dict(zip(header[1:], map(float, row[1:]))) for row in rows}


def probes_of(model):
    inputs = model["inputs"].items()
    return {name: each["description"].split()[2] for name, each in inputs if name in PLANTED}


def inputs_of(model, matrix, row):
    genes = {gene: matrix[probe][row["sample"]] for gene, probe in probes_of(model).items()}
    return {**genes, "age": float(row["age"]), "stage": row["stage"], "batch": row["batch"]}


def test_the_screen_finds_the_planted_genes_and_they_beat_age_and_stage(model):
    assert set(weights(model)) == PLANTED | {"age", "stage"}
    for gene in PLANTED:
        assert 0.2 < weights(model)[gene] * (1 if gene < "GENE4" else -1) < 0.7
    report = model["about"]["training"]
    held_out = report["performance"]["cross_validated"]
    assert held_out["ci"][0] > report["without_genes"]["cross_validated"]["ci"][1]
    survival = [band["survival_3y"]["value"] for band in report["bands"]["groups"]]
    assert survival == sorted(survival, reverse=True) and report["bands"]["log_rank"]["p"] < 1e-9


def test_geos_annotation_file_serves_as_the_map_of_probes(study):
    plain = study.train(*QUICK)
    rows = [f"{row['probe']}\ta title\t{row['gene']}" for row in study.rows("probes.csv")]
    head = ["^Annotation", "!Annotation_platform = GPL570", "#ID = ID from Platform data table"]
    table = ["!platform_table_begin", "ID\tGene title\tGene symbol", *rows, "!platform_table_end"]
    (study.folder / "probes.csv").write_text("\n".join([*head, *table, ""]))
    assert weights(study.train(*QUICK)) == weights(plain)


def test_one_patient_alone_gets_the_trainers_own_prediction(daemon, small, model):
    daemon.api.publish(model)
    matrix = matrix_of((small.folder / "expression.csv").read_text())
    own = {row["sample"]: row for row in read_rows(small.folder / "predictions")}
    for row in small.rows("samples.csv")[:30]:
        reply = daemon.api.score(model["name"], inputs_of(model, matrix, row))
        for name in ("probability", "survival_1y", "survival_5y", "hazard_ratio"):
            assert reply["outputs"][name] == pytest.approx(float(own[row["sample"]][name]), 1e-9)
        low, high = reply["intervals"]["survival_5y"]
        assert low < reply["outputs"]["survival_5y"] < high
        passed = sum(reply["outputs"]["index"] >= cut for cut in model["bands"]["cuts"])
        assert reply["band"] == ["low", "intermediate", "high"][passed]
    inputs = inputs_of(model, matrix, row)
    assert daemon.api.try_score(model["name"], {**inputs, "batch": "site9"}).status == 422
    low, high = daemon.api.score(model["name"], {**inputs, "batch": None})["bounds"]["index"]
    assert low <= reply["outputs"]["index"] <= high and low < high


def test_the_reference_adjusts_one_patient_as_combat_does_the_whole_study(small, model):
    files = [small.folder / "expression.csv", "--samples", small.folder / "samples.csv"]
    adjusted = matrix_of(oncorisk("combat", *files).stdout)
    measured = matrix_of(files[0].read_text())
    (small.folder / "model.json").write_text(json.dumps(model))
    for row in small.rows("samples.csv")[:3]:
        request = json.dumps({"inputs": inputs_of(model, measured, row)})
        reply = json.loads(
            oncorisk("score", small.folder / "model.json", "-", stdin=request).stdout
        )
        genes = probes_of(model).items()
        expected = sum(weights(model)[g] * adjusted[probe][row["sample"]] for g, probe in genes)
        assert reply["outputs"]["gene_score"] == pytest.approx(expected, abs=1e-5)


def test_tumours_without_an_outcome_make_their_batch_known(study):
    study.edit("samples.csv", lambda row: {"died": ""} if row["batch"] == "site1" else {})
    model = study.train(*QUICK)
    assert model["about"]["training"]["rows"] == 400 and not model["not_applicable"]
    assert {check["inputs"]["batch"] for check in model["checks"]} == {"site1", "site2", "site3"}


def test_shuffled_outcomes_give_a_c_near_a_half_even_with_a_lax_screen(tmp_path):
    study = Study.simulate("prognostic", tmp_path, "--people", 400, "--features", 600)
    outcomes = [{k: r[k] for k in ("months", "died")} for r in study.rows("samples.csv")[:400]]
    random.Random(1).shuffle(outcomes)
    study.edit("samples.csv", lambda row: outcomes.pop() if outcomes else {})
    lax = study.train("--fdr", 1, "--screen-p", 0.1, "--permutations", 10, "--folds", 5)
    assert lax["about"]["training"]["performance"]["apparent"]["value"] > 0.6
    usual = study.train("--folds", 5)
    assert set(weights(usual)) == {"age", "stage"}
    assert "No gene passed the screen" in " ".join(usual["about"]["notes"])
    for report in (lax["about"]["training"], usual["about"]["training"]):
        assert report["performance"]["cross_validated"]["value"] == pytest.approx(0.5, abs=0.06)


def test_the_same_seed_gives_the_same_model_on_any_threads(small):
    options = ["--folds", 3, "--bootstrap", 2, "--permutations", 20]
    assert small.train(*options, "--threads", 1) == small.train(*options, "--threads", 3)


def test_recurrence_free_survival_with_given_genes_and_cuts(small):
    model = small.train(
        *("--outcome", "relapsed", "--time", "free_months", "--genes", "gene1,GENE4"),
        *("--stage", "none", "--cuts", 2, "--years", 2),
    )
    assert list(weights(model)) == ["GENE1", "GENE4", "age"] and "survival_2y" in model["outputs"]
    assert model["bands"] == {"of": "index", "cuts": [2], "names": ["low", "high"]}
    relapses = sum(row["relapsed"] == "1" for row in small.rows("samples.csv"))
    assert model["about"]["training"]["events"] == relapses


def write_series(path, matrix, people, convert, channels=1):
    ids = [row["sample"] for row in people]
    lines = [["!Series_title", "A test"], ["!Sample_geo_accession", *ids]]
    lines.append(["!Sample_channel_count", *[channels] * len(ids)])
    for key in ("tissue", "age", "stage", "months", "died"):
        lines.append(["!Sample_characteristics_ch1", *(f'"{key}: {r[key]}"' for r in people)])
    lines += [["!series_matrix_table_begin"], ["ID_REF", *ids]]
    lines += [[probe, *(convert(values[i]) for i in ids)] for probe, values in matrix.items()]
    lines.append(["!series_matrix_table_end"])
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))


def test_series_matrices_on_three_scales_give_the_same_model_as_one_table(study, model):
    matrix = matrix_of((study.folder / "expression.csv").read_text())
    scales = [float, lambda x: 2**x - 1, lambda x: (x - 8) * math.log10(2)]
    for number, convert in enumerate(scales, 1):
        people = [row for row in study.rows("samples.csv") if row["batch"] == f"site{number}"]
        write_series(
            study.folder / f"site{number}.txt", matrix, people, convert, max(number - 1, 1)
        )
    write_rows(study.folder / "rna.csv", [{"probe": probe, "reference": 8} for probe in matrix])
    study.words = "train prognostic --probes probes.csv --outcome died --time months".split()
    assert "give linear values as --linear" in study.refusal("site1.txt", "site2.txt")
    assert "two-channel ratios" in study.refusal("site1.txt", "site3.txt")
    files = "site1.txt --linear site2.txt --two-channel site3.txt --reference rna.csv".split()
    again = study.train(*files, *QUICK)
    assert weights(again) == pytest.approx(weights(model), abs=1e-6)
    assert again["inputs"]["batch"] == model["inputs"]["batch"]


def test_a_batch_may_have_an_apostrophe(study):
    study.edit("samples.csv", lambda row: {"batch": row["batch"].replace("site", "St Mary's ")})
    assert "St Mary's 2" in study.train(*QUICK)["inputs"]["batch"]["values"]


def test_a_gene_that_is_constant_in_a_batch_is_named(study):
    flat = {row["sample"]: 7 for row in study.rows("samples.csv") if row["batch"] == "site2"}
    study.edit("expression.csv", lambda row: flat if row["probe"] in ("probe1", "probe2") else {})
    assert "GENE1 is constant in batch site2" in study.refusal("--genes", "GENE1,GENE2")
    model = study.train(*QUICK)
    assert "GENE1" not in weights(model)
    assert "2, such as probe1 in batch site2" in " ".join(model["about"]["notes"])


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("samples.csv", lambda row: {"sample": "x" + row["sample"]}, "only 0 of the table's 750"),
        ("samples.csv", lambda row: {"sample": "S000001"}, "line 3 repeats a sample id"),
        ("samples.csv", lambda row: {"died": int(row["sample"] < "S000005")}, "too few events"),
        ("samples.csv", lambda row: {"stage": "I"}, "line 2, column stage: stage I is ambiguous"),
        ("samples.csv", lambda row: {"age": 60}, "'age' has the same value"),
        ("samples.csv", lambda row: {"tissue": "blood"}, "line 2, column tissue"),
        ("samples.csv", lambda row: {"months": 70}, "choose other --groups"),
        ("samples.csv", lambda row: {"batch": row["sample"]}, "at most 50 batches"),
        ("samples.csv", lambda row: {"batch": row["sample"] < "S000002"}, "True has too few"),
        ("expression.csv", lambda row: {"S000001": "high"}, "line 2, column S000001"),
        ("expression.csv", lambda row: {"probe": "same"}, "two rows are named same"),
        ("probes.csv", lambda row: {"probe": "x"}, "none of its probes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(study, name, change, message):
    study.edit(name, change)
    assert message in study.refusal(*QUICK)


def test_genes_that_are_absent_or_collinear_are_named(study):
    assert "no probe measures the gene TP53" in study.refusal("--genes", "TP53")
    rows = study.rows("expression.csv")
    write_rows(study.folder / "expression.csv", [rows[0], {**rows[0], "probe": "probe3"}])
    assert "'GENE2'" in study.refusal("--genes", "GENE1,GENE2", "--batch", "none")


def test_no_input_is_overwritten_or_half_read(study):
    before = study.rows("probes.csv")
    assert "would overwrite" in study.refusal("--predictions", "probes.csv")
    assert study.rows("probes.csv") == before
    matrix = (study.folder / "expression.csv").read_text()
    assert "not a pipe" in oncorisk("combat", "/dev/stdin", stdin=matrix, status=1).stderr


def test_a_matrix_without_its_column_of_probes_is_refused(tmp_path):
    (tmp_path / "bare.csv").write_text("s1,s2,s3\n7.25,7.5,8.5\n6.5,6.25,7.75\n")
    assert "must name a probe" in oncorisk("combat", tmp_path / "bare.csv", status=1).stderr


def test_a_real_two_channel_series_takes_its_reference(tmp_path):
    series = shared("data/expression/GSE11969_series_matrix_trimmed.txt")
    header, row = (
        line.split("\t") for line in series.read_text().split("ID_REF")[1].split("\n")[:2]
    )
    write_rows(tmp_path / "rna.csv", [{"probe": row[0], "reference": 9}])
    done = oncorisk("combat", "--two-channel", series, "--reference", tmp_path / "rna.csv")
    expected = math.log2(10 ** float(row[1]) * 2**9)
    assert matrix_of(done.stdout)[row[0]][header[1]] == pytest.approx(expected, abs=1e-6)


def test_combat_matches_sva_on_the_bladder_arrays():
    folder = shared("data/expression")
    files = [folder / "bladderbatch_expr.csv", "--samples", folder / "bladderbatch_pheno.csv"]
    ours = matrix_of(oncorisk("combat", *files).stdout)
    theirs = matrix_of((folder / "bladderbatch_combat_sva_nocovariates.csv").read_text())
    assert list(ours) == list(theirs)
    assert max(abs(ours[p][s] - value) for p in theirs for s, value in theirs[p].items()) < 1.5e-6


@pytest.mark.parametrize(
    "name, expected",
    [
        ("luad_log2fpkm", [0.267, -0.014, -0.092, 0.234, -0.162, 0.154, 0.091, 0.012, 0.352]),
        ("lusc_log2uq", [-0.026, -0.079, 0.036, 0.229, -0.169, -0.078, -0.058, 0.016, 0.237]),
    ],
)
def test_the_lcpis_genes_refit_on_tcga_as_in_r(daemon, tmp_path, name, expected):
    table = shared(f"data/lcpi/tcga_{name}.csv")
    words = ["train", "prognostic", "--samples", table, "--outcome", "event", "--time", "time_days"]
    model = Study(tmp_path, words).train("--genes", LCPI_GENES, "--predictions", tmp_path / "own")
    assert list(weights(model).values()) == pytest.approx(expected, abs=0.0005)
    daemon.api.publish(model)
    row = read_rows(table)[0]
    inputs = {key: float(row[key]) for key in [*LCPI_GENES.split(","), "age"]}
    inputs["PCLAF"] = inputs.pop("KIAA0101")
    reply = daemon.api.score(model["name"], {**inputs, "stage": row["stage"]})
    own = read_rows(tmp_path / "own")[0]
    assert reply["outputs"]["survival_5y"] == pytest.approx(float(own["survival_5y"]))


def test_a_real_series_matrix_trains_from_its_own_characteristics(tmp_path):
    series = shared("data/expression/GSE29016_series_matrix_trimmed.txt")
    probe = series.read_text().split("ID_REF")[1].splitlines()[1].split("\t")[0].strip('"')
    model = Study(tmp_path, ["train", "prognostic", "--linear", series]).train(
        *("--outcome", "osbin", "--time", "os", "--time-unit", "years", "--genes", probe, *QUICK),
        *("--missing", "IA-IIIA"),
    )
    assert list(weights(model)) == [probe, "age", "stage"]


def test_a_series_whose_samples_cannot_be_named_is_refused(study):
    """As UTF-8, this header is longer than all the annotations were, so no layout is found."""
    header = b'!Sample_geo_accession\t"A"\t"' + b"\xff" * 90 + b'"\n'
    series = header + b'!Sample_channel_count\t"1"\t"1"\n!series_matrix_table_end\n'
    (study.folder / "expression.csv").write_bytes(series)
    assert "line 1 has no column names" in study.refusal(*QUICK)

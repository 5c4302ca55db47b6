"""oncorisk train pathway, on simulated cohorts and on public GWAS weights and gene sets."""
import json
import math
import random
import statistics
import subprocess

import pytest

from tests.support.artefacts import shipped
from tests.support.omics import Study, read_rows, write_rows
from tests.support.paths import BUILD, ROOT, shared

QUICK = ["--resamplings", 3, "--max-components", 4, "--max-snps", 8, "--folds", 0]
COMPLEMENT = str.maketrans("ACGT", "TGCA")
GWAS_FILES = ["overall-1.tsv", "overall-2.tsv", "adenocarcinoma.tsv", "squamous.tsv"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    return Study.simulate("pathway", folder, "--people", 600, "--features", 900)


@pytest.fixture
def study(small, tmp_path):
    return small.copy(tmp_path)


@pytest.fixture(scope="module")
def model(small):
    return small.train(*QUICK, "--predictions", small.folder / "predictions")


def read_plink(folder):
    """Each variant's .bim row, and its copies of the first allele by sample."""
    samples = [line.split()[1] for line in (folder / "cohort.fam").read_text().splitlines()]
    bed, width = (folder / "cohort.bed").read_bytes()[3:], (len(samples) + 3) // 4
    for v, line in enumerate((folder / "cohort.bim").read_text().splitlines()):
        codes = (bed[v * width + i // 4] >> 2 * (i % 4) & 3 for i in range(len(samples)))
        yield line.split(), dict(zip(samples, ((2, None, 1, 0)[code] for code in codes)))


def variants_of(model):
    names = model["genetics"]["columns"] + model["genetics"]["weights"]
    return [dict(zip(names, row)) for row in model["variants"]]


def equation(model):
    return {key: value for key, value in model.items() if key != "about"}


def rung(model, cohort, number, form="multinomial"):
    rows = model["about"]["training"]["comparison"][cohort]["models"]
    return next(row for row in rows if (row["model"], row["form"]) == (number, form))


def served_replies(api, study, model, people):
    api.publish(model)
    wanted = {variant["id"] for variant in variants_of(model)}
    calls = [(row, copies) for row, copies in read_plink(study.folder) if row[1] in wanted]
    for person in people:
        genotypes = {
            row[1]: row[4] * count + row[5] * (2 - count)
            for row, copies in calls
            if (count := copies[person["sample"]]) is not None
        }
        inputs = {key: float(person[key]) for key in ("age", "pack_years")}
        reply = api.score(model["name"], {**inputs, "sex": person["sex"], "genotypes": genotypes})
        yield person["sample"], reply


def check_served_predictions(api, study, model, table):
    own = {row["sample"]: row for row in read_rows(study.folder / "predictions")}
    for sample, reply in served_replies(api, study, model, study.rows(table)[:25]):
        expected = {name: float(own[sample][name]) for name in model["outputs"]}
        assert reply["outputs"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("table", ["training.csv", "test.csv"])
def test_the_uploaded_artefact_gives_the_trainers_own_predictions(daemon, small, model, table):
    check_served_predictions(daemon.api, small, model, table)


def test_each_probability_has_the_interval_that_r_gives_and_keeps_it_on_record(
    daemon, small, model
):
    in_r = json.loads((ROOT / "tests/fixtures/pathway/expected.json").read_text())
    for sample, reply in served_replies(daemon.api, small, model, small.rows("training.csv")[:5]):
        assert reply["intervals"] == {
            name: pytest.approx(ends, abs=1e-6) for name, ends in in_r[sample].items()
        }
        stored = daemon.api.get(f"/v1/scores/{reply['id']}").expect(200).json
        assert stored["intervals"] == reply["intervals"]


def test_components_that_repeat_each_other_still_give_intervals(daemon, study):
    for name in GWAS_FILES[2:]:
        write_rows(study.folder / name, study.rows(GWAS_FILES[0]))
    model = study.train(*QUICK)
    for _, reply in served_replies(daemon.api, study, model, study.rows("training.csv")[:5]):
        assert len(reply["intervals"]) == 3
        for name, (low, high) in reply["intervals"].items():
            assert low < reply["outputs"][name] < high < low + 0.6


def test_model_6_beats_models_1_and_2_on_held_out_people(tmp_path):
    model = Study.simulate("pathway", tmp_path).train("--resamplings", 2, "--folds", 0)
    for form in ("binomial", "multinomial"):
        best = rung(model, "test", 6, form)
        assert best["auc"]["value"] > rung(model, "test", 1, form)["auc"]["value"] + 0.03
        assert best["auc_gain"]["ci"][0] > 0
        deciles = model["about"]["training"]["comparison"]["test"]["decile_odds_ratios"][form]
        assert len(deciles) == 10 and deciles[9]["ci"][0] > 2


def test_shuffled_diagnoses_give_an_auc_near_a_half_though_the_fit_looks_good(tmp_path):
    study = Study.simulate("pathway", tmp_path, "--people", 800, "--features", 30000)
    diagnoses = [row["diagnosis"] for row in study.rows("training.csv")]
    random.Random(1).shuffle(diagnoses)
    study.edit("training.csv", lambda row: {"diagnosis": diagnoses.pop()})
    model = study.train(*QUICK[:-2], "--predictions", tmp_path / "predictions")
    rows = model["about"]["training"]["comparison"]["cross_validated"]["models"]
    assert len(rows) == 12 and all(abs(row["auc"]["value"] - 0.5) < 0.06 for row in rows)
    own = read_rows(tmp_path / "predictions")[:800]
    cases, controls = ([float(r["score"]) for r in own if r["outcome"] == y] for y in "10")
    assert statistics.fmean(a > b for a in cases for b in controls) > 0.6


def test_the_same_seed_gives_the_same_model_on_any_threads(small, model):
    assert small.train(*QUICK, "--threads", 1) == small.train(*QUICK, "--threads", 3) == model
    assert model["about"]["training"]["seed"] == 1
    assert {"genotypes", "genotypes.bim", "overall#2", "pathways"} <= set(
        model["about"]["training"]["data_sha256"]
    )


def test_a_variant_with_two_records_is_left_out(study, model):
    """Where they disagreed, a served score would impute, and so differ from the trainer's."""
    chosen = variants_of(model)[0]["id"]
    (record,) = (row for row, _ in read_plink(study.folder) if row[1] == chosen)
    people = len((study.folder / "cohort.fam").read_text().splitlines())
    with open(study.folder / "cohort.bim", "a") as bim, open(
        study.folder / "cohort.bed", "ab"
    ) as bed:
        print(record[0], "probe2", *record[2:], sep="\t", file=bim)
        bed.write(bytes((people + 3) // 4))
    assert chosen not in {variant["id"] for variant in variants_of(study.train(*QUICK))}


def test_the_test_cohort_has_no_part_in_the_model(study, model):
    study.edit("test.csv", lambda row: {"diagnosis": "none" if int(row["age"]) % 2 else "AC"})
    assert equation(study.train(*QUICK)) == equation(model)


def test_with_two_values_each_the_exhaustive_search_finds_what_taking_turns_does(small):
    sizes = [
        small.train(*QUICK, "--max-components", 2, *how)["about"]["training"]["models"][5]
        for how in ([], ["--exhaustive"])
    ]
    assert sizes[0] == sizes[1]


def test_studies_are_pooled_by_inverse_variance(study):
    study.edit("overall-2.tsv", lambda row: {"se": 2 * float(row["se"])})
    studies = [{row["snp"]: row for row in study.rows(name)} for name in GWAS_FILES[:2]]
    used = 0
    for variant in variants_of(study.train(*QUICK)):
        rows = [each[variant["id"]] for each in studies]
        signs = [1 if row["effect_allele"] == variant["effect"] else -1 for row in rows]
        weights = [float(row["se"]) ** -2 for row in rows]
        beta = sum(s * w * float(r["beta"]) for s, w, r in zip(signs, weights, rows)) / sum(weights)
        associated = abs(beta) * math.sqrt(sum(weights)) > 1.959964
        assert variant["overall"] == pytest.approx(beta if associated else 0)
        used += associated
    assert used > 20


def test_pathways_are_sums_of_genes_and_pass_the_filter(small, model):
    people, variants = small.rows("training.csv"), variants_of(model)
    calls = {row[1]: copies for row, copies in read_plink(small.folder)}
    places = {row[1]: (row[0], int(row[3])) for row, _ in read_plink(small.folder)}
    spans = {row["gene"]: row for row in small.rows("genes.tsv")}
    eqtls = {(row["snp"], row["gene"]) for row in small.rows("eqtl.tsv")}
    for gene, _, members in model["genes"]:
        for snp in (variants[v]["id"] for v in members):
            span, (chromosome, position) = spans[gene], places[snp]
            inside = int(span["start"]) <= position <= int(span["end"])
            assert (inside and chromosome == span["chromosome"]) or (snp, gene) in eqtls
    for _, weights, genes, _, alone, crossed in model["pathways"][::7]:
        members = [variants[v] for gene in genes for v in model["genes"][gene][2]]
        effects = [
            sum(
                v[weights] * (count - 2 * v["frequency"])
                for v in members
                if (count := calls[v["id"]][person["sample"]]) is not None
            )
            for person in people
        ]
        smoked = [effect * float(p["pack_years"]) for effect, p in zip(effects, people)]
        for feature, values in ((alone, effects), (crossed, smoked)):
            groups = [
                [x for x, p in zip(values, people) if (p["diagnosis"] == "none") == control]
                for control in (True, False)
            ]
            error = math.sqrt(sum(statistics.variance(g) / len(g) for g in groups))
            t = abs(statistics.fmean(groups[0]) - statistics.fmean(groups[1])) / error
            assert t > 1.96 if feature else t < 1.97
            moments = [statistics.fmean(values), statistics.pstdev(values)]
            assert not feature or feature[:2] == pytest.approx(moments, abs=1e-9)


def test_gwas_results_may_be_odds_ratios_by_position_on_the_other_strand(study, model):
    places = {row[1]: row for row, _ in read_plink(study.folder)}
    for name in GWAS_FILES:
        rows = [
            {
                "#CHROM": float(places[row["snp"]][0]),
                "POS": places[row["snp"]][3],
                "A1": row["effect_allele"].translate(COMPLEMENT).lower(),
                "TEST": test,
                "OR": math.exp(float(row["beta"])) if test == "ADD" else 9,
                "LOG(OR)_SE": row["se"] if test == "ADD" else 0.001,
            }
            for row in study.rows(name)
            for test in ("ADD", "PC1")
        ]
        write_rows(study.folder / name, rows)
    assert study.train(*QUICK)["intercept"] == pytest.approx(model["intercept"], abs=1e-6)


@pytest.mark.parametrize(
    "scale, other_cells", [(math.exp, {}), (float, {}), (float, {"odds_ratio": "NA"})]
)
def test_an_interval_may_be_of_beta_or_of_the_odds_ratio(study, model, scale, other_cells):
    for name in GWAS_FILES:
        rows = study.rows(name)
        for row in rows:
            beta, margin = float(row["beta"]), 1.959963984540054 * float(row.pop("se"))
            row.update(other_cells, ci_lower=scale(beta - margin), ci_upper=scale(beta + margin))
        write_rows(study.folder / name, rows)
    assert study.train(*QUICK)["intercept"] == pytest.approx(model["intercept"], abs=1e-6)


def test_a_vcf_gives_the_same_predictions_as_plink_files(study, model):
    variants = list(read_plink(study.folder))
    lines = [
        "##fileformat=VCFv4.2",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join(["#CHROM", *"POS ID REF ALT QUAL FILTER INFO FORMAT".split(), *variants[0][1]]),
    ]
    spelled = {None: "./.", 0: "1/1", 1: "0/1", 2: "0/0"}  # ALT is the allele that .bim has second
    for row, copies in variants:
        fixed = [row[0], row[3], row[1], row[4], row[5], ".", "PASS", ".", "GT"]
        lines.append("\t".join(fixed + [spelled[count] for count in copies.values()]))
    (study.folder / "cohort.vcf").write_text("\n".join(lines) + "\n")
    mixed = study.train(*QUICK, "--test-genotypes", "cohort.vcf", "--reference", "cohort.vcf")
    assert mixed["about"]["training"]["comparison"] == model["about"]["training"]["comparison"]
    study.words[2] = "cohort.vcf"
    study.train(*QUICK, "--predictions", study.folder / "own")
    ours, theirs = (
        [float(r["score"]) for r in study.rows(name)] for name in ("own", "predictions")
    )
    assert ours == pytest.approx(theirs, abs=1e-6)
    (study.folder / "few.vcf").write_text("\n".join(lines[:100]) + "\n")
    assert "few.vcf: lacks" in study.refusal(*QUICK, "--test-genotypes", "few.vcf")


def test_quality_control_leaves_out_people_and_variants_and_says_so(study, model):
    bed = bytearray((study.folder / "cohort.bed").read_bytes())
    width = (len(bed) - 3) // 900
    first, second = (int(variant["id"][2:]) - 900000001 for variant in variants_of(model)[:2])
    bed[3 + first * width : 3 + (first + 1) * width] = b"\xaa" * width  # all heterozygous
    bed[3 + second * width : 3 + second * width + 30] = b"\x55" * 30  # uncalled
    for at in range(3 + 40, 3 + 200 * width, width):
        bed[at] = bed[at] & 0xFC | 1
    (study.folder / "cohort.bed").write_bytes(bed)
    study.edit("training.csv", lambda row: {"age": "NA"} if row["sample"] == "P000002" else {})
    about = study.train(*QUICK)["about"]
    assert about["training"]["rows"] == 598
    assert about["training"]["variants"]["uncalled"] == 1
    assert about["training"]["variants"]["out_of_equilibrium"] == 1
    assert "1 with a missing value, and 1 who lack over 10%" in " ".join(about["notes"])


def no_squamous(row):
    return {"diagnosis": row["diagnosis"].replace("squamous", "other")}


@pytest.mark.parametrize(
    "name, change, message",
    [
        ("training.csv", lambda row: {"sample": "x" + row["sample"]}, "only 0 of the table's 600"),
        ("training.csv", lambda row: {"sample": "P000001"}, "repeats the id of line 2"),
        ("training.csv", lambda row: {"sex": "male"}, "'sex'"),
        ("training.csv", lambda row: {"pack_years": row["age"]}, "'pack_years'"),
        ("training.csv", lambda row: {"age": 99 if row["diagnosis"] == "none" else 50}, "separat"),
        ("training.csv", lambda row: {"age": 640}, "line 2, column age"),
        ("training.csv", lambda row: {"diagnosis": 1}, "line 2, column diagnosis"),
        ("training.csv", no_squamous, "only 0 people with the diagnosis squamous"),
        ("test.csv", lambda row: {"sample": "P000" + f"{int(row['sample'][1:]) - 500}"}, "both"),
        ("squamous.tsv", lambda row: {"effect_allele": "A", "other_allele": "T"}, "the alleles of"),
        ("squamous.tsv", lambda row: {"snp": "x"}, "none of its variants is in the genotypes"),
        ("squamous.tsv", lambda row: {"se": -1}, "line 2, column se"),
        ("squamous.tsv", lambda row: {"beta": 0}, "no variant of the squamous GWAS"),
        ("genes.tsv", lambda row: {"gene": "ENSG1"}, "none of its genes is in a pathway"),
        ("genes.tsv", lambda row: {"start": 7.9}, "line 2, column start: must be a whole number"),
        ("eqtl.tsv", lambda row: {"snp": "rs1"}, "no row has both"),
    ],
)
def test_bad_input_is_refused_with_its_cause(study, name, change, message):
    study.edit(name, change)
    assert message in study.refusal(*QUICK)


def test_no_pathway_past_the_filter_is_refused(small):
    assert "no pathway differs" in small.refusal(*QUICK, "--filter-p", 1e-60)


@pytest.mark.parametrize(
    "name, change, cause",
    [
        ("genes.tsv", {"assembly": "hg38"}, "genes.tsv is on GRCh38, by its column of builds"),
        ("genes.tsv", {"chromosome": 17, "end": 83_000_000}, "on GRCh38, by its positions"),
        ("squamous.tsv", {"chr": 1, "pos": 5, "build": 36}, "squamous.tsv is on neither"),
    ],
)
def test_a_file_that_shows_another_build_is_refused(study, name, change, cause):
    study.edit(name, lambda row: change)
    refusal = study.refusal(*QUICK, "--build", "GRCh37")
    assert cause in refusal and "cohort.bed is on GRCh37, by --build" in refusal


def test_a_files_name_shows_its_build_but_a_release_number_does_not(study, model):
    for name in ("genes.GRCh38.tsv", "gencode.v38.tsv", "hg38_to_hg19.tsv"):
        write_rows(study.folder / name, study.rows("genes.tsv"))
        study.words[study.words.index("--genes") + 1] = name
        if "GRCh38" in name:
            assert "by its name" in study.refusal(*QUICK, "--build", "GRCh37")
        else:
            assert study.train(*QUICK, "--build", "GRCh37")["intercept"] == model["intercept"]


def test_a_gwas_whose_variants_lie_elsewhere_is_refused(study, model):
    places = {row[1]: (row[0], int(row[3])) for row, _ in read_plink(study.folder)}

    def move(bases):
        study.edit(
            "squamous.tsv",
            lambda row: {"chr": places[row["snp"]][0], "pos": places[row["snp"]][1] + bases},
        )

    move(-1)
    assert equation(study.train(*QUICK)) == equation(model)
    move(64_620)
    assert "squamous.tsv: is on another genome build" in study.refusal(*QUICK)


def test_genes_far_from_their_own_eqtls_are_refused(tmp_path):
    study = Study.simulate("pathway", tmp_path, "--people", 400, "--features", 6000)

    def moved(row):
        bases = 2_000_000 if int(row["chromosome"]) % 2 else 0
        return {end: int(row[end]) + bases for end in ("start", "end")}

    study.edit("genes.tsv", moved)
    assert "genes.tsv: is on another genome build" in study.refusal(*QUICK)


def test_the_shipped_demonstration_is_what_its_script_trains(tmp_path):
    script = [ROOT / "tools/train-demo.sh", BUILD / "oncorisk", tmp_path / "demo.json"]
    subprocess.run(script, check=True, capture_output=True)
    trained, demo = json.loads((tmp_path / "demo.json").read_text()), shipped("lung-pathway-demo")
    assert demo["about"]["evidence"] == "synthetic" and demo["example"] == trained["example"]
    for old, new in zip(demo["checks"], trained["checks"], strict=True):
        assert new["outputs"] == pytest.approx(old["outputs"], abs=1e-6)


def real_sites():
    """The public GWAS's variants, as .bim rows with a frequency and an overall weight."""
    sites = {
        row["SNP"]: (
            *(row[k] for k in "CHROM POS ALT REF".split()),
            row["MAF"] or 0.3,
            row["beta_LC"],
        )
        for row in read_rows(shared("data/gwas/iarc_gwax_lung_weights.tsv"))
    }
    for subtype in ("adeno", "squamous"):
        for row in read_rows(shared(f"data/gwas/gwascatalog_lung_{subtype}.tsv")):
            if ":" in row["hg19"] and row["riskAllele"] in list("ACGT"):
                other = "GTAC"["ACGT".index(row["riskAllele"])]
                sites.setdefault(
                    row["snp"], (*row["hg19"].split(":"), row["riskAllele"], other, 0.3, 0)
                )
    return sites


def test_real_gwas_weights_and_reactome_sets_train_a_model_that_serves(daemon, tmp_path):
    rng, people, sites = random.Random(2), 1000, real_sites()
    burdens, bed, bim = [0] * people, bytearray(b"\x6c\x1b\x01"), []
    for snp, (chromosome, position, effect, other, *rest) in sites.items():
        p, beta = map(float, rest)
        copies = rng.choices((0, 1, 2), ((1 - p) ** 2, 2 * p * (1 - p), p * p), k=people)
        burdens = [sum_ + beta * (count - 2 * p) for sum_, count in zip(burdens, copies)]
        codes = [(3, 2, 0)[count] << 2 * (i % 4) for i, count in enumerate(copies)]
        bed.extend(sum(codes[i : i + 4]) for i in range(0, people, 4))
        bim.append(f"{chromosome} {snp} 0 {position} {effect} {other}\n")
    (tmp_path / "cohort.bed").write_bytes(bed)
    (tmp_path / "cohort.bim").write_text("".join(bim))
    (tmp_path / "cohort.fam").write_text("".join(f"0 P{i} 0 0 0 -9\n" for i in range(people)))
    rows = [
        {
            "sample": f"P{i}",
            "age": rng.randint(45, 80),
            "sex": rng.choice(["female", "male"]),
            "pack_years": rng.randint(0, 60),
            "diagnosis": rng.choice(["AC", "SCC", "other"]) if rng.gauss(g, 0.3) > 0 else "control",
        }
        for i, g in enumerate(burdens)
    ]
    write_rows(tmp_path / "people.csv", rows)
    overall = shared("data/gwas/iarc_gwax_lung_weights.tsv").read_text()
    (tmp_path / "overall.tsv").write_text(overall.replace("_LC", "", 3))
    words = "train pathway cohort.bed --build hg19 --phenotypes people.csv --overall overall.tsv"
    study = Study(tmp_path, words.split())
    eqtls = [{"snp": r["SNP"], "gene": r["Lung_symbol"]} for r in study.rows("overall.tsv")]
    write_rows(tmp_path / "eqtl.tsv", eqtls)
    model = study.train(
        *("--adenocarcinoma", shared("data/gwas/gwascatalog_lung_adeno.tsv")),
        *("--squamous", shared("data/gwas/gwascatalog_lung_squamous.tsv")),
        *("--genes", shared("data/pathways/genes_hg19.tsv"), "--eqtl", "eqtl.tsv"),
        *("--pathways", shared("data/pathways/ReactomePathways.gmt")),
        *("--resamplings", 2, "--max-components", 10, "--folds", 3),
        *("--predictions", tmp_path / "predictions"),
    )
    assert model["about"]["training"]["gwas"]["overall"]["pathways"] > 500
    assert model["about"]["training"]["performance"]["cross_validated"]["ci"][0] > 0.55
    assert "CHRNA5" in {gene[0] for gene in model["genes"]}
    check_served_predictions(daemon.api, study, model, "people.csv")

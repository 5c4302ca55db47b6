"""Scoring files of the PGS Catalog, imported and scored."""
import csv
import gzip
import json
import math
import statistics

import pytest
from pytest import approx

from tests.support.genetics import SCORE_G
from tests.support.genotype_files import BASE_RECORDS, PROVISIONAL, post_file, vcf, vcf_of
from tests.support.paths import shared
from tests.support.programs import oncorisk

COLUMNS = "rsID effect_allele other_allele effect_weight"


def scoring_file(columns, *rows, **facts):
    """Cells are written with spaces between them, and ~ for an empty one."""
    facts = {"pgs_id": "PGS999999", "variants_number": len(rows), **facts}
    lines = [line.replace(" ", "\t").replace("~", "") for line in (columns, *rows)]
    return "\n".join([*(f"#{key}={value}" for key, value in facts.items()), *lines, ""])


def imported(text, *flags, status=0):
    return oncorisk("import", "pgs", "-", "--name", "m", *flags, stdin=text, status=status)


@pytest.fixture
def score(tmp_path):
    def run(artefact, genotypes, **inputs):
        (tmp_path / "m.json").write_text(artefact)
        request = json.dumps({"inputs": {"genotypes": genotypes, **inputs}})
        return json.loads(oncorisk("score", tmp_path / "m.json", "-", stdin=request).stdout)

    return run


@pytest.mark.parametrize(
    "columns, cells, expected",
    [
        ("effect_weight", "0.2", [0, 0.2, 0.4]),
        ("OR", "1.5", [0, math.log(1.5), math.log(2.25)]),
        ("effect_weight is_dominant is_recessive", "0.7 True False", [0, 0.7, 0.7]),
        ("effect_weight is_dominant is_recessive", "0.7 FALSE TRUE", [0, 0, 0.7]),
        (
            "effect_weight dosage_0_weight dosage_1_weight dosage_2_weight",
            "0.2 -0.1 0.3 0.35",
            [-0.1, 0.3, 0.35],
        ),
    ],
)
def test_each_kind_of_weight(score, columns, cells, expected):
    text = scoring_file(f"rsID effect_allele other_allele {columns}", f"rs1 A G {cells}")
    artefact = imported(text).stdout
    scores = [score(artefact, {"rs1": call})["outputs"]["score"] for call in ("GG", "AG", "AA")]
    assert scores == approx(expected)


def test_harmonised_columns_go_with_the_harmonised_build(score):
    text = scoring_file(
        "rsID chr_name chr_position effect_allele effect_weight hm_rsID hm_chr hm_pos "
        "hm_inferOtherAllele",
        "rs1 1 100 A 1 rs11 1.0 900.0 G",
        "~ 2 200 C 10 ~ 2 800 A/T",
        "~ 3 300 G 100 ~ ~ ~ ~",
        "~ ~ ~ G 1000 ~ ~ ~ ~",
        genome_build="hg19",
        HmPOS_build="GRCh38",
    )
    artefact = imported(text).stdout
    assert json.loads(artefact)["variants"] == [
        ["rs11", "1", 100, 900, "A", "G", 1],
        [None, "2", 200, 800, "C", None, 10],
        [None, "3", 300, None, "G", None, 100],
        ["unplaced-line-9", None, None, None, "G", None, 1000],
    ]
    reply = score(artefact, {"rs11": "AA", "GRCh38:2:800": "CT", "GRCh37:3:300": "AA"})
    assert (reply["status"], reply["bounds"]["score"]) == ("bounded", [12, 2012])


def test_frequencies_give_a_z_score_for_a_named_population(score):
    columns = f"{COLUMNS} allelefrequency_effect_European allelefrequency_effect_Asian"
    text = scoring_file(columns, "rs1 A G 0.2 0.9 0.25", "rs3 C T -0.3 0.9 0.5")
    assert "2 columns" in imported(text, status=1).stderr
    reply = score(imported(text, "--population", "Asian").stdout, {"rs1": "AA", "rs3": "CT"})
    z = (0.1 - -0.2) / math.sqrt(2 * 0.25 * 0.75 * 0.2**2 + 2 * 0.5 * 0.5 * 0.3**2)
    percentile = 100 * statistics.NormalDist().cdf(z)
    assert reply["outputs"] == approx({"score": 0.1, "z": z, "percentile": percentile})
    assert reply["genotypes"]["population"] == "Asian" and reply["meaning"]["output"] == "score"


def test_a_mans_x_can_count_once(score):
    text = scoring_file(f"{COLUMNS} chr_name", "rs1 A G 0.5 X")
    artefact = imported(text, "--male-x-copies", 1).stdout
    assert score(artefact, {"rs1": "A"}, sex="male")["outputs"] == {"score": 0.5}


def test_a_panel_gives_frequencies_and_reference_alleles(daemon, tmp_path):
    rows = [f"{row[0]} {row[3]} {row[4]} {row[7]} {row[1]} {row[2]}" for row in SCORE_G]
    text = scoring_file(f"{COLUMNS} chr_name chr_position", *rows, genome_build="GRCh37")
    copies = [[2] * round(20 * row[6]) + [0] * round(20 - 20 * row[6]) for row in SCORE_G]
    (tmp_path / "panel.vcf").write_bytes(vcf_of(SCORE_G, copies, map(str, range(20))))
    flags = ["--panel", tmp_path / "panel.vcf", "--population", "Ours"]
    artefact = json.loads(imported(text, *flags).stdout)
    assert artefact["variants"] == SCORE_G
    daemon.api.publish(artefact)
    lacking = vcf(BASE_RECORDS[:2] + BASE_RECORDS[3:])
    reply = post_file(daemon.api, "m", lacking, absent="reference").expect(200)
    assert reply.json["outputs"]["score"] == approx(-0.2)


def test_a_panel_whose_reference_alleles_are_provisional_gives_only_frequencies(tmp_path):
    text = scoring_file(COLUMNS, "rs1 A G 1")
    record = "1 1000 rs1 A G . . PR GT" + " 0/0" * 15 + " 1/1" * 5
    (tmp_path / "panel.vcf").write_bytes(vcf([record], map(str, range(20)), [PROVISIONAL]))
    done = imported(text, "--panel", tmp_path / "panel.vcf", "--population", "Ours")
    assert json.loads(done.stdout)["variants"] == [["rs1", "A", "G", 0.75, 1]]


@pytest.mark.parametrize(
    "text, cause",
    [
        (scoring_file(f"{COLUMNS} is_haplotype", "rs1 A G 1 False", "rs2 A G 1 True"), "line 5"),
        (scoring_file(f"{COLUMNS} is_interaction", "rs1 A G 1 TRUE"), "line 4"),
        (scoring_file(COLUMNS, "rs1_x_rs2 A G 1"), "interactions"),
        (scoring_file(COLUMNS, "rs1 APOE_e2 G 1"), "line 4, column effect_allele"),
        (scoring_file(COLUMNS, "rs1 A G 1", variants_number=2), "line 4: the file ends"),
        (scoring_file(COLUMNS, "rs1 A G 1", "rs2 A"), "line 5"),
        (scoring_file(COLUMNS, "rs1 A G ~"), "line 4, column effect_weight"),
        (scoring_file(COLUMNS, "rs1 A G high"), "line 4, column effect_weight"),
        (scoring_file(f"{COLUMNS} dosage_1_weight", "rs1 A G 1 1"), "all three"),
        (scoring_file("chr_name chr_position effect_allele OR", "1 5 A 2"), "build"),
        (scoring_file("rsID weight", "rs1 1"), "effect_allele"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_line(text, cause):
    done = imported(text, status=1)
    assert cause in done.stderr and not done.stdout


@pytest.mark.parametrize(
    "name",
    [
        "PGS000740_hmPOS_GRCh37.txt",
        "PGS001808_hmPOS_GRCh37.txt",
        "PGS000001_hmPOS_GRCh38.txt",
        "PGS000802_hmPOS_GRCh37.txt",
        "PGS004255_hmPOS_GRCh38.txt.gz",
    ],
)
def test_the_catalogs_own_files_import_and_score_by_position(tmp_path, name):
    path = shared(f"data/gwas/pgs/{name}")
    (tmp_path / "m.json").write_text(oncorisk("import", "pgs", path, "--name", "m").stdout)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    records, expected = [], 0
    for i, row in enumerate(rows):
        copies = (i * i + i // 4) % 3
        alleles = f"{row['other_allele']} {row['effect_allele']}"
        call = ["0/0", "0/1", "1/1"][copies]
        records.append(f"chr{row['hm_chr']} {row['hm_pos']} . {alleles} . . . GT {call}")
        times = copies == 2 if row.get("is_recessive") == "True" else copies
        times = copies > 0 if row.get("is_dominant") == "True" else times
        by_dosage = row.get(f"dosage_{copies}_weight")
        expected += float(by_dosage) if by_dosage else times * float(row["effect_weight"])
    build = name.split("_")[2][:6]
    (tmp_path / "p.vcf").write_bytes(vcf(records, meta=[f"##reference={build}"]))
    done = oncorisk("score", tmp_path / "m.json", "--genotypes", tmp_path / "p.vcf", "--json")
    reply = json.loads(done.stdout)
    assert reply["genotypes"]["matched"] == len(rows)
    assert reply["outputs"]["score"] == approx(expected, abs=1e-12)


def test_the_catalogs_file_of_diplotypes_is_refused():
    path = shared("data/gwas/pgs/complex_variants_PGS000021.txt")
    assert "line 2" in oncorisk("import", "pgs", path, "--name", "m", status=1).stderr

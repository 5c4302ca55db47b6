"""Variants that have no record of their own in a VCF: blocks, longer records, other spellings."""
import csv
import io
import json
import random

import pytest

from tests.support.genetics import polygenic, rows_by_name
from tests.support.genotype_files import post_cohort, post_file, vcf
from tests.support.programs import Daemon, oncorisk

VARIANTS = [  # not in order, since a model need not be
    ["rs3", "2", 500, "CAG", "C", "C", 0.5, 100],
    ["rs1", "1", 1000, "A", "G", "G", 0.5, 1],
    ["rs2", "1", 2000, "C", "T", "C", 0.5, 10],
    ["rs4", "3", 700, "A", "C", None, 0.5, 1000],
    ["rs5", "4", 800, "G", None, None, 0.5, 10000],
    ["rs6", "5", 600, "CAG", "C", "CAG", 0.5, 0.1],
    ["rs7", "6", 600, "C", "CAG", "C", 0.5, 0.01],
]
BLOCK = "1 900 . T <NON_REF> . . END=2000 "
DEPTHS = BLOCK + "GT:DP:GQ:MIN_DP "


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("implied")) as daemon:
        daemon.api.publish(polygenic("g", VARIANTS, min_coverage=0))
        yield daemon.api


def call(api, records, variant, **options):
    reply = post_file(api, "g", vcf(records), list=True, **options).expect(200).json
    row = next(row for row in reply["genotypes"]["list"] if row["variant"] == variant)
    used = row["status"] in ("matched", "assumed_reference")
    return (row["status"], row["copies"]) if used else row["status"]


@pytest.mark.parametrize("absent", ["missing", "reference"])
@pytest.mark.parametrize(
    "records, variant, expected",
    [
        ([DEPTHS + "0/0:30:60:25"], "rs1", ("matched", 0)),
        ([DEPTHS + "0/0:30:60:25"], "rs2", ("matched", 2)),
        (["1 900 . T . . PASS BLOCKAVG;END=1000 GT 0/0"], "rs1", ("matched", 0)),
        (["1 900 . T <*> . . END=1000 GT 0/0"], "rs1", ("matched", 0)),
        ([DEPTHS + "0/0:0:0:0"], "rs1", "no_call"),
        ([DEPTHS + "0/0:9:20:0"], "rs1", "no_call"),
        (["1 1000 . G <NON_REF> . . END=1010 GT:DP 0/0:0"], "rs1", "no_call"),
        ([BLOCK + "GT ./."], "rs2", "no_call"),
        (["1 900 . T . . LowGQX END=1000 GT 0/0"], "rs1", "filtered"),
        (["3 600 . T <NON_REF> . . END=800 GT 0/0"], "rs4", "unknown_reference"),
        (["3 699 . TC T,<NON_REF> . . . GT 0/0"], "rs4", ("matched", 0)),
        (["1 1000 . G C,<NON_REF> . . . GT 0/1"], "rs1", ("matched", 0)),
        (["1 2000 . C G,<NON_REF> . . . GT 0/1"], "rs2", ("matched", 1)),
        (["1 999 . CG TA . . . GT 0/1"], "rs1", ("matched", 1)),
        (["1 2000 . CAA TAG . . . GT 1/1"], "rs2", ("matched", 0)),
        (["1 1000 . GT AT,AC . . . GT 1/2"], "rs1", ("matched", 2)),
        (["1 2000 . C T,CA . . . GT 0/2"], "rs2", ("matched", 2)),
        (["1 2000 . CA TA,C,* . . . GT 2/3"], "rs2", ("matched", 1)),
        (["4 800 . G A . . . GT 0/1", "4 800 . G T . . . GT 0/0"], "rs5", ("matched", 1)),
        (["4 800 . G A . . . GT 0/1", "4 800 . G T . . . GT 0/1"], "rs5", ("matched", 0)),
        (["4 800 . G A . . . GT 0/1"] * 2, "rs5", ("matched", 1)),
        (["1 2000 . C T . . . DS 1.001", "1 2000 . C G . . . DS 1"], "rs2", ("matched", 0)),
        (["1 999 . CG TA . . . GT 0/1", "1 1000 . G A . . . GT 0/0"], "rs1", ("matched", 1)),
        (["1 999 . CG TA . . . GT 0/1", "1 1000 . G A . . . GT 0/1"], "rs1", ("matched", 1)),
        (["1 2000 . CA TA . . . GT 0/0", "1 2000 . CA TG . . . GT 1/1"], "rs2", ("matched", 0)),
        (["1 2000 . CA TA . . . GT 0/1", "1 2000 . CA TG . . . GT 0/1"], "rs2", "conflicting"),
        (["1 999 . CG TA,CA . . . GT 1/2"], "rs1", ("matched", 2)),
        (["1 999 . CG TA . . . GT 0/1"] * 2, "rs1", "conflicting"),
        (["1 999 . CG TA . LowQual . GT 0/1"], "rs1", "other_alleles"),
        (["1 998 . TCGA T . . . GT 1/1"], "rs1", "other_alleles"),
        (["1 999 . CT TA . . . GT 0/1"], "rs1", "other_alleles"),
        (["2 505 . A AGA . . . GT 1/1"], "rs3", "other_alleles"),
        (["2 499 . TC TCAG . . . GT 1/1"], "rs3", "other_alleles"),
        (["2 1 . T <*> . . END=504 GT 0/0", "2 505 . A AGA . . . GT 0/1"], "rs3", "other_alleles"),
        (["2 1 . T <*> . . END=504 GT 0/0", "2 505 . A AG . . . GT 0/1"], "rs3", ("matched", 0)),
    ],
)
def test_what_another_record_says_of_a_variant(api, records, variant, expected, absent):
    assert call(api, records, variant, absent=absent) == expected


@pytest.mark.parametrize(
    "sample, expected",
    [
        ("GT:AD:DP:GQ:PL 0/0:0,0:0:0:0,0,0", "no_call"),
        ("GT:AD:DP:GQ:PL 0/0:2,0:2:0:0,0,9", "no_call"),
        ("GT:AD:DP:GQ:PL 0/0:30,0:30:90:0,90,900", ("matched", 0)),
        ("GT:AD:DP:GQ:PL 1/1:0,1:1:0:40,0,0", ("matched", 2)),
        ("GT:DP:DS 0/0:0:0.25", ("matched", 0.25)),
    ],
)
def test_a_reference_call_without_reads_is_no_call_as_in_a_block(api, sample, expected):
    """GATK's GenotypeGVCFs has written a missing genotype as the first of these."""
    assert call(api, [f"1 1000 . G A . PASS . {sample}"], "rs1") == expected


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "site, alt, genotype, variant, copies",
    [
        ("1 1000 . G", "A", "1/1", "rs1", 2),
        ("1 1000 . G", "A", "0/1", "rs1", 1),
        ("1 2000 . C", "T", "1/1", "rs2", 0),
        ("1 2000 . C", "G", "0/1", "rs2", 1),
        ("4 800 . G", "A", "1/1", "rs5", 0),
    ],
)
def test_a_split_gvcf_keeps_its_calls(api, site, alt, genotype, variant, copies, order):
    """As bcftools norm -m- writes them; bcftools sort then turns them round."""
    records = [f"{site} {alt} . . . GT {genotype}", f"{site} <NON_REF> . . . GT 0/0"]
    assert call(api, records[::order], variant) == ("matched", copies)


@pytest.mark.parametrize(
    "joined, split, copies",
    [
        ("CAG C,CAGAG . . . GT 2/2", ["CAG C . . . GT 0/0", "C CAG . . . GT 1/1"], 0),
        ("CAG C,CAGAG . . . GT 1/2", ["CAG C . . . GT 1/0", "C CAG . . . GT 0/1"], 0),
        ("CAGAG CAG,C . . . GT 0/2", ["CAG C . . . GT 0/0", "CAGAG C . . . GT 0/1"], 1),
        ("CAG C,TAG . . . GT 2/2", ["CAG C . . . GT 0/0", "C T . . . GT 1/1"], 2),
        ("CAG C,TAG . . . GT 1/2", ["CAG C . . . GT 1/0", "C T . . . GT 0/1"], 1),
        ("CAG C,* . . . GT 0/2", ["CAG C . . . GT 0/0", "C * . . . GT 0/1"], 1),
    ],
)
def test_only_other_indels_take_from_an_indels_reference(api, joined, split, copies):
    for records in ([joined], split):
        assert call(api, [f"5 600 . {record}" for record in records], "rs6") == ("matched", copies)


def test_a_snp_at_an_insertions_anchor_is_not_the_insertion(api):
    for records in (["C T,CAG . . . GT 1/1"], ["C T . . . GT 1/1", "C CAG . . . GT 0/0"]):
        assert call(api, [f"6 600 . {record}" for record in records], "rs7") == ("matched", 2)


def test_a_block_says_nothing_past_its_end_or_on_an_unknown_build(api):
    assert call(api, ["1 900 . T <*> . . END=999 GT 0/0"], "rs1") == "absent"
    reply = post_file(api, "g", vcf([BLOCK + "GT 0/0"], meta=[])).expect(200).json
    assert reply["genotypes"]["matched"] == 0


def test_absent_as_reference_says_when_the_model_lacks_the_reference(api):
    assert call(api, [], "rs4", absent="reference") == "unknown_reference"


def test_a_joint_call_scores_as_each_persons_own_variants_do(api):
    sites = ["1 998 . TCGA T", "1 1000 . G C", "1 1000 . G GT", "1 2000 . C G", "1 2000 . CA C"]
    sites += ["2 500 . C T", "2 505 . A AGA"]
    rng, names = random.Random(1), [f"P{i}" for i in range(30)]
    people = [rng.choices(["0/0", "0/1", "1/1"], [6, 1, 1], k=len(sites)) for _ in names]
    joint = [f"{site} . . . GT {' '.join(calls)}" for site, *calls in zip(sites, *people)]
    table = post_cohort(api, "g", vcf(joint, names), absent="reference").expect(200).body.decode()
    for row, calls in zip(csv.DictReader(io.StringIO(table)), people, strict=True):
        own = [f"{site} . . . GT {gt}" for site, gt in zip(sites, calls) if gt != "0/0"]
        alone = post_file(api, "g", vcf(own), absent="reference").expect(200).json
        assert float(row["score"]) == alone["outputs"]["score"]


def test_blocks_heaped_on_one_another_are_refused(api):
    heap = vcf([BLOCK + "GT 0/0"] * 530_000)
    assert "overlap" in post_file(api, "g", heap).expect(413).json["detail"]


def test_a_site_split_in_a_bim_leaves_the_shared_allele_what_is_left(tmp_path):
    """The one person is C/G, which the C/T record holds as two copies of C."""
    (tmp_path / "g.json").write_text(json.dumps(polygenic("g", [VARIANTS[2]])))
    (tmp_path / "a.bim").write_text("1 rs2 0 2000 T C\n1 rs2 0 2000 G C\n")
    (tmp_path / "a.fam").write_text("F P 0 0 2 -9\n")
    (tmp_path / "a.bed").write_bytes(b"\x6c\x1b\x01\x03\x02")
    done = oncorisk("score", tmp_path / "g.json", "--genotypes", tmp_path / "a.bed", "--json")
    assert json.loads(done.stdout)["outputs"]["score"] == 10


@pytest.mark.parametrize(
    "reference, neighbour, copies", [("CAG", "CT", 2), ("CAG", "T", 2), ("C", "CAGAG", 1)]
)
def test_an_indel_in_a_bim_shares_only_its_reference(tmp_path, reference, neighbour, copies):
    """The one person has C twice in the indel's record, and the neighbour once."""
    model = polygenic("g", [["rs7", "6", 600, "C", "CAG", reference, 0.5, 1]])
    (tmp_path / "g.json").write_text(json.dumps(model))
    (tmp_path / "a.bim").write_text(f"6 rs7 0 600 CAG C\n6 rs7 0 600 {neighbour} C\n")
    (tmp_path / "a.fam").write_text("F P 0 0 2 -9\n")
    (tmp_path / "a.bed").write_bytes(b"\x6c\x1b\x01\x03\x02")
    done = oncorisk("score", tmp_path / "g.json", "--genotypes", tmp_path / "a.bed", "--json")
    assert json.loads(done.stdout)["outputs"]["score"] == copies


def test_a_panel_gives_the_reference_from_a_longer_record(tmp_path):
    weights, panel = tmp_path / "weights.txt", tmp_path / "panel.vcf"
    weights.write_text("chr_name,chr_position,effect_allele,other_allele,OR\n1,1000,G,A,2\n")
    calls = " 0/1" * 5 + " 0/0" * 15
    panel.write_bytes(vcf([f"1 999 . CG TA . . . GT{calls}"], [f"P{i}" for i in range(20)]))
    options = ["--name", "g", "--build", "GRCh37", "--panel", panel, "--population", "x"]
    artefact = json.loads(oncorisk("import", "pgs", weights, *options).stdout)
    row = rows_by_name(artefact)[0]
    assert (row["reference"], row["frequency"]) == ("G", 35 / 40)

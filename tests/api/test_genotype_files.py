"""One patient's file of genotypes, posted as it came."""
import gzip
import json
import re
import subprocess

import pytest
from pytest import approx

from tests.support.genetics import BASE, SCORE_G, polygenic
from tests.support.genotype_files import (
    BASE_RECORDS,
    bgzip,
    form,
    post_file,
    vcf,
    vcf_of,
    zipped,
)
from tests.support.paths import shared
from tests.support.programs import CANARY, Daemon, oncorisk, wait_until

ROWS = [(name, chromosome, str(position), BASE[name]) for name, chromosome, position, *_ in SCORE_G]
HEADER = "RSID,CHROMOSOME,POSITION,RESULT"
ODD = [
    ["rs10", "X", 5000000, "A", "G", "G", 0.5, 0.5],
    ["rs11", "5", 100, "AT", "A", "A", 0.5, 1],
    ["rs12", "6", 100, "C", "C" + "GA" * 200, "C" + "GA" * 200, 0.5, 10],
    ["rs13", "7", 100, "G", "T", "G", 0.5, 100],
]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("genotypes")) as daemon:
        daemon.api.publish(polygenic())
        daemon.api.publish(polygenic("odd", ODD, min_coverage=0))
        yield daemon


@pytest.fixture
def api(served):
    served.api.connection().close()
    return served.api


def scored(api, genotypes, model="g", **options):
    """The score, and each variant's status and copies."""
    reply = post_file(api, model, genotypes, list=True, **options).expect(200).json
    calls = {row["variant"]: (row["status"], row["copies"]) for row in reply["genotypes"]["list"]}
    return reply["outputs"]["score"], calls


def with_first(*records, **members):
    return vcf([*records, *BASE_RECORDS[1:]], **members)


def by_position(prefix=""):
    return [prefix + record.replace(record.split()[2], ".") for record in BASE_RECORDS]


def raw(header, layout, ending="\n", rows=ROWS):
    lines = [layout.format(*row[:3], *row[3], whole=row[3]) for row in rows]
    return ending.join([*header, *lines, ""]).encode()


TWENTY_THREE = raw(["# 23andMe, build 37", "# rsid\tchromosome"], "{}\t{}\t{}\t{whole}", "\r\n")
ANCESTRY = ["#AncestryDNA", "rsid\tchromosome\tposition\tallele1\tallele2"]
MYHERITAGE = ["##fileformat=MyHeritage", "##format=MHv1.0", "##reference=build37", "#", HEADER]
FORMS = {
    "vcf": vcf(),
    "vcf with CRLF and a byte-order mark": b"\xef\xbb\xbf" + vcf().replace(b"\n", b"\r\n"),
    "vcf with spaces at the ends of lines": vcf().replace(b"\n", b"  \n"),
    "rows without chromosomes": raw([HEADER], "{0},,{2},{whole}"),
    "vcf.gz": gzip.compress(vcf()),
    "bgzip": bgzip(vcf(), 50),
    "zipped vcf.gz": zipped({"a.vcf.gz": bgzip(vcf()), "a.vcf.gz.tbi": b"index"}),
    "23andMe": TWENTY_THREE,
    "23andMe zipped on a Mac": zipped({"g.txt": TWENTY_THREE, "__MACOSX/._g.txt": b"\0"}),
    "AncestryDNA": raw(ANCESTRY, "{}\t\t{}\t {}\t{}\t{}"),
    "MyHeritage": raw(["# MyHeritage", HEADER], '"{}"",""{}"",""{}"",""{whole}"'),
    "MyHeritage with ## lines, by position": raw(MYHERITAGE, '"i{2}","{1}","{2}","{whole}"'),
    "FTDNA in two gzip members": b"".join(
        gzip.compress(raw([HEADER], '"{}","{}","{}","{whole}"', rows=rows))
        for rows in (ROWS[:2], ROWS[2:])
    ),
    "saved again with a title": raw(["My DNA;;;", ";;;", HEADER], "{};{};{};{whole}").lower(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_bits_that_json_does(api, name):
    reply = post_file(api, "g", FORMS[name]).expect(200).json
    assert reply["outputs"]["score"] == approx(-0.2)
    assert reply["outputs"] == api.score("g", {"genotypes": BASE})["outputs"]
    assert (reply["status"], reply["genotypes"]["matched"]) == ("scored", 4)


@pytest.mark.parametrize("kind", "bu")
def test_bcf_is_read_and_a_cut_one_refused(api, kind):
    text = vcf_of([*SCORE_G, ODD[0]], [[1], [0], [2], [2], [0]])[:-4] + b"1\n"
    bcf = subprocess.check_output(["bcftools", "view", f"-O{kind}"], input=text)
    assert scored(api, bcf)[0] == approx(-0.2)
    assert scored(api, bcf, "odd")[1]["rs10"] == ("matched", 2)
    assert "cut short" in post_file(api, "g", bcf[:-5]).expect(400).json["detail"]


@pytest.mark.parametrize(
    "records, status, copies",
    [
        (["1 1000 rs1 A G . . . GT 0|0"], "matched", 2),
        (["1 1000 rs1 C T . . . GT 1/1"], "flipped", 2),
        (["1 1000 rs9;rs1 g a . . . GT:DP |1|1:30"], "matched", 2),
        (["1 1000 rs1 G C,A . . . GT 1/2"], "matched", 1),
        (["1 1000 rs1 G C . . . GT 1/0", "1 1000 rs1 G A . . . GT 0/1"], "matched", 1),
        (["1 1000 . GT AT,G . . . GT 1/1"], "matched", 2),
        (["1 1000 . G . . . . GT 0/0"], "matched", 0),
        (["1 1000 . G <NON_REF> . . . GT 0/0"], "matched", 0),
        (["1 1000 rs1 G A . . . GT:DS 0/1:1.25"], "matched", 1.25),
        (["1 1000 rs1 A G . . . DS 0.25"], "matched", 1.75),
        (["1 1000 rs1 G C,A . . . GT:DS 0/1:0.9,0.125"], "matched", 0.125),
        (["1 1000 rs1 G A . . . GT:DS 1/1:."], "matched", 2),
        (["1 1000 rs1 G A . . . GT 0/1"] * 2, "matched", 1),
        (["1 1000 rs1 G A . . . GT 0/1", "1 1000 rs1 G A . . . GT 1/1"], "conflicting", 0.5),
        (["1 1000 rs1 G A . LowQual . GT 1/1"], "filtered", 0.5),
        (["1 1000 rs1 G A . PASS . GT:FT 1/1:LowGQ"], "no_call", 0.5),
        (["1 1000 rs1 G A . . . GT ./."], "no_call", 0.5),
        (["1 1000 rs1 G A . . . GT 1/."], "no_call", 0.5),
        (["1 1000 rs1 G A . . . GT 1"], "no_call", 0.5),
        (["1 1000 rs1 G A . . . GT 0/1/1"], "no_call", 0.5),
        (["1 1000 rs1 G C . . . GT 1/1"], "other_alleles", 0.5),
        (["1 1000 rs1 G T,C . . . GT 1/1"], "other_alleles", 0.5),
        ([], "absent", 0.5),
    ],
)
def test_each_kind_of_record(api, records, status, copies):
    score, calls = scored(api, with_first(*records))
    assert calls["rs1"] == (status, copies)
    assert score == approx(-0.4 + 0.2 * copies)


@pytest.mark.parametrize(
    "records, variant, copies",
    [
        (["X 5000000 . G A . . . GT 1"], "rs10", 2),
        (["chrX 5000000 . G A . . . GT 1/1"], "rs10", 2),
        (["NC_000023.10 5000000 . G A . . . GT 1/1"], "rs10", 2),
        (["23 5000000 . G A . . . GT:DS 1:0.9"], "rs10", 1.8),
        (["5 100 . A AT . . . GT 0/1"], "rs11", 1),
        (["5 100 . ATT ATTT,A . . . GT 1/1"], "rs11", 2),
        ([f"6 100 . {ODD[2][4]} C . . . GT 1/1"], "rs12", 2),
        (["7 100 . G T . . . GT 0/0", "7 100 . G C . . . GT 0/1"], "rs13", 1),
    ],
)
def test_haploid_calls_indels_and_split_records(api, records, variant, copies):
    assert scored(api, vcf(records), "odd")[1][variant] == ("matched", copies)


def test_a_deletion_is_not_taken_for_the_insertion_at_its_place(api):
    assert scored(api, vcf(["5 100 . AT A . . . GT 0/0"]), "odd")[1]["rs11"][0] == "other_alleles"


def test_a_consumers_snp_is_not_taken_for_the_indel_at_its_place(api):
    def call_at_the_place(genotype):
        text = f"# build 37\nrs99\t5\t100\t{genotype}\nrs13\t7\t100\tGT\n"
        return scored(api, text.encode(), "odd")[1]["rs11"]

    assert call_at_the_place("AA")[0] == "absent"
    assert call_at_the_place("DI") == ("matched", 1)
    typed = api.score(
        "odd", {"genotypes": {"GRCh37:5:100": "A/A"}}, genotype_options={"list": True}
    )
    assert ("rs11", 0) in [(row["variant"], row["copies"]) for row in typed["genotypes"]["list"]]


def test_hard_calls_and_one_sample_of_several_on_request(api):
    dosed = with_first("1 1000 rs1 G A . . . GT:DS 0/1:1.25")
    assert scored(api, dosed, hard_calls=True)[1]["rs1"] == ("matched", 1)
    two = vcf_of(SCORE_G, [[0, 1], [0, 0], [0, 2], [0, 2]], [CANARY, "B"])
    assert scored(api, two, sample="B")[0] == approx(-0.2)
    assert "2 samples" in post_file(api, "g", two).expect(422).json["detail"]
    post_file(api, "g", two, sample="C").expect(422)


def test_ancestry_zeros_are_no_call(api):
    text = raw(ANCESTRY, "{}\t{}\t{}\t{}\t{}", rows=[("rs1", "1", "1000", "00"), *ROWS[1:]])
    score, calls = scored(api, text)
    assert (score, calls["rs1"]) == (approx(-0.3), ("no_call", 0.5))


def test_an_absent_site_is_missing_unless_the_caller_says_reference(api):
    lacking = vcf(BASE_RECORDS[:2] + BASE_RECORDS[3:])
    reply = post_file(api, "g", lacking).expect(200).json
    assert reply["outputs"]["score"] == approx(0.1)
    assert (reply["status"], reply["genotypes"]["imputed"]) == ("estimated", 1)
    score, calls = scored(api, lacking, absent="reference")
    assert (score, calls["rs3"]) == (approx(-0.2), ("assumed_reference", 2))
    post_file(api, "g", TWENTY_THREE, absent="reference").expect(422)


@pytest.mark.parametrize(
    "meta, options",
    [
        (["##reference=file:///refs/human_g1k_v37.fasta"], {}),
        (["##contig=<ID=chr1,length=249250621>"], {}),
        (["##contig=<ID=1,assembly=b37>"], {}),
        ([], {"build": "hg19"}),
        (["##reference=GRCh38"], {"build": "GRCh37"}),
    ],
)
def test_positions_match_on_a_known_build(api, meta, options):
    reply = post_file(api, "g", vcf(by_position("chr"), meta=meta), **options).expect(200).json
    assert (reply["outputs"]["score"], reply["genotypes"]["matched"]) == (approx(-0.2), 4)


@pytest.mark.parametrize(
    "meta, more, reason",
    [
        ([], [], "not stated"),
        (["##reference=hg38_to_hg19.fa"], [], "not stated"),
        (["##reference=Homo_sapiens_assembly38.fasta"], [], "no positions on this"),
        (["##reference=hg19", "##contig=<ID=1,length=248956422>"], [], "contradict"),
        (["##reference=hg19"], ["1 817186 rs3094315 G A . . . GT 0/1"], "contradict"),
        (["##reference=hg19"], ["17 83000000 . G A . . . GT 0/1"], "contradict"),
        (["##reference=hg19"], ["1 1777 rs1 G A . . . GT 0/1"], "contradict"),
    ],
)
def test_positions_are_never_matched_on_a_guess(api, meta, more, reason):
    text = vcf(by_position() + more, meta=meta)
    assert (
        reason
        in post_file(api, "g", text, absent="reference").expect(422).errors["/inputs/genotypes"]
    )


def test_ids_still_match_where_the_build_is_contradicted(api):
    moved = vcf([record.replace("000 ", "500 ") for record in BASE_RECORDS])
    reply = post_file(api, "g", moved).expect(200).json
    assert (reply["outputs"]["score"], reply["genotypes"]["build"]) == (
        approx(-0.2),
        "contradicted",
    )
    assert [warning["code"] for warning in reply["warnings"]] == ["build_contradicted"]


BAD = {
    "cut gzip": (gzip.compress(vcf())[:-12], 400, "cut short"),
    "gzip without its checksum": (gzip.compress(vcf())[:-8], 400, "cut short"),
    "gzip with a wrong checksum": (gzip.compress(vcf())[:-8] + bytes(8), 400, "damaged"),
    "bgzip cut inside a block": (bgzip(vcf())[:-40], 400, "cut short"),
    "bgzip cut between blocks": (bgzip(vcf())[:-28], 400, "cut short"),
    "cut zip": (zipped({"a.txt": TWENTY_THREE})[:-30], 400, "zip archive is cut"),
    "two people zipped": (zipped({"a": TWENTY_THREE, "b": TWENTY_THREE}), 400, "exactly one"),
    "no samples": (vcf([], samples=[]), 422, "no samples"),
    "a repeated sample": (vcf([], samples=[CANARY] * 2), 422, "sample 2"),
    "an allele out of range": (with_first("1 1000 rs1 G A . . . GT 0/7"), 400, "line 4"),
    "that at another site": (with_first("1 5 rs99 G A . . . GT 2/0"), 400, "0 to 1"),
    "a dosage of three": (with_first("1 1000 rs1 G A . . . DS 3"), 400, "DS"),
    "no position": (with_first("1 abc rs1 G A . . . GT 0/1"), 400, "POS"),
    "four columns": (with_first("1 1000 rs1 G"), 400, "10 columns"),
    "a column too many": (with_first("1 1000 rs1 G A . . . GT 0/1 0/1"), 400, "column"),
    "spaces for tabs": (vcf().replace(b"\t", b" "), 400, "tabs"),
    "a bad row": (TWENTY_THREE + f"rs5\t1\t9\t{CANARY}\n".encode(), 400, "line 7"),
    "first rows too wide": (b"rs1\t1\t1,286,516\tAG\nrs2\t1\t9\tCC\n", 415, "must be VCF"),
    "empty": (b"", 400, "empty"),
    "a letter": (f"Dear {CANARY},\n".encode(), 415, "must be VCF"),
    "a picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 415, "must be VCF"),
    "a lone .bed": (b"\x6c\x1b\x01\x03", 415, ".bim"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause(api, name):
    content, status, cause = BAD[name]
    detail = post_file(api, "g", content).expect(status).json["detail"]
    assert cause in detail and CANARY not in detail


def test_an_archive_that_inflates_past_the_limit_is_refused(api):
    comments = gzip.compress((b"#" * 65535 + b"\n") * 256)
    assert "MiB of text" in post_file(api, "g", comments * 40).expect(413).json["detail"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bgzip])
def test_a_file_that_names_another_does_not_get_it_read(api, tmp_path, pack):
    (tmp_path / "other.vcf").write_bytes(vcf())
    ticket = {"htsget": {"format": "VCF", "urls": [{"url": f"file://{tmp_path}/other.vcf"}]}}
    post_file(api, "g", pack(json.dumps(ticket).encode())).expect(415)


def test_a_bad_form_is_refused(api):
    def post(parts, cut=None):
        body, headers = form(parts)
        return api.post("/v1/models/g/score", body[:cut], headers)

    file = ("genotypes", vcf())
    twice = json.dumps({"inputs": {"genotypes": BASE}}).encode()
    assert "named genotypes" in post([("request", b"{}")]).expect(422).json["detail"]
    assert "genotypes and request" in post([("file", vcf())]).expect(422).json["detail"]
    assert "repeated" in post([file, file]).expect(422).json["detail"]
    assert "twice" in post([file, ("request", twice)]).expect(422).json["detail"]
    assert "cut short" in post([file], cut=-30).expect(400).json["detail"]
    post([file, ("request", b"{")]).expect(400)
    post([("request", b"{}".ljust(1 << 20)), file]).expect(200)
    post([("request", b"{}".ljust((1 << 20) + 1)), file]).expect(413)
    api.post("/v1/models/g/score", b"x", {"Content-Type": "multipart/form-data"}).expect(400)


def test_a_retry_under_another_boundary_is_the_same_request(api):
    def post(text):
        return post_file(api, "g", text, {"subject": CANARY}, {"Idempotency-Key": "file"})

    assert post(vcf()).expect(200).json == post(vcf()).expect(200).json
    post(with_first()).expect(422)


def test_the_record_has_the_models_calls_and_not_the_file(api):
    reply = post_file(
        api, "g", with_first("1 1000 rs1 C T . . . GT 1/1", "1 7 rs77 A C . . . GT 0/1")
    )
    stored = api.get(f"/v1/scores/{reply.json['id']}").expect(200).json
    assert stored["inputs"]["genotypes"] == {**BASE, "rs1": "AA"}
    assert stored["genotypes"] == reply.json["genotypes"]


def test_an_upload_has_no_name_so_a_crash_leaves_nothing(daemon):
    before = {path.name for path in daemon.data.rglob("*")}
    body, headers = form([("genotypes", vcf(BASE_RECORDS * 5000))])
    head = f"POST /v1/models/glioma-grs5/score HTTP/1.1\r\nAuthorization: Bearer {daemon.key}\r\n"
    head += f"Host: a\r\nContent-Type: {headers['Content-Type']}\r\nContent-Length: {len(body)}\r\n"
    with daemon.socket() as client:
        client.sendall(f"{head}\r\n".encode() + body[:-100])
        wait_until(lambda: any(name.endswith("(deleted)") for name in daemon.stray_descriptors()))
        daemon.kill()
    assert {path.name for path in daemon.data.rglob("*")} == before


def test_the_specifications_valid_files_are_read_or_truly_refused(api):
    paths = sorted(shared("data/genotypes/vcf-spec").rglob("*.vcf"))
    assert paths
    for path in paths:
        text = path.read_bytes()
        header = next(line for line in text.splitlines() if line.startswith(b"#CHROM"))
        samples = header.decode().split("\t")[9:]
        if not samples:
            assert "no samples" in post_file(api, "odd", text).expect(422).json["detail"], path
        for sample in samples[:3]:
            reply = post_file(api, "odd", text, sample=sample)
            if reply.status != 200:
                line, number = map(int, re.findall(r"\d+", reply.expect(400).json["detail"])[:2])
                cells = text.decode().split("\n")[line - 1].split("\t")
                alts = 0 if cells[4] == "." else len(cells[4].split(","))
                indexes = re.findall(r"\d+", cells[8 + number].split(":")[0])
                assert max(map(int, indexes)) > alts, (path, reply.body)


def test_the_vendors_own_layouts_are_read(tmp_path):
    rows = [[f"rs{n}", "1", 100 + n, "C", "G", None, 0.5, 1] for n in (2, 3, 5, 6)]
    (tmp_path / "m.json").write_text(json.dumps(polygenic("m", rows, min_coverage=0)))
    paths = sorted(shared("data/genotypes/consumer").iterdir())
    assert paths
    for path in paths:
        status = 1 if "deCODEme" in path.name else 0
        done = oncorisk("score", tmp_path / "m.json", "--genotypes", path, "--list", status=status)
        if path.name.startswith("snps_") and "_mt" not in path.name:
            calls = json.loads(done.stdout)["genotypes"]["list"]
            assert [(call["copies"], "imputed" in call) for call in calls] == [
                (2, False),
                (0, False),
                (1, True),
                (1, False),
            ], path


@pytest.mark.parametrize(
    "text", [with_first('1 1000 rs1 G "C,A" . . . GT 0/2'), vcf(meta=['"##INFO=<ID=A,Number=1>"'])]
)
def test_a_vcf_that_a_spreadsheet_saved_is_refused_as_such(api, text):
    assert "spreadsheet" in post_file(api, "g", text).expect(400).json["detail"]

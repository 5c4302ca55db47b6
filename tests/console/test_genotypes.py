"""Genotype files, for one patient and for a cohort."""
import gzip

from tests.console.test_score import last_result, run_shown_command
from tests.support.genotype_files import vcf

# The example of glioma-grs5 as P1, and as P2 someone with no risk allele.
RECORDS = [
    "5 1286516 rs2736100 C A . PASS . GT 0/1 1/1",
    "8 130640501 rs1077236 A C . PASS . GT 1/1 0/0",
    "9 22033366 rs2157719 C T . PASS . GT 1/1 1/1",
    "11 118477367 rs498872 A G . PASS . GT 0/1 1/1",
    "20 62309839 rs6010620 A G . PASS . GT 0/1 0/0",
]
COHORT = vcf(RECORDS, samples=("P1", "P2"))


def test_one_patient_from_a_file(api, page):
    page.go("#/score/glioma-grs5")
    page.give_file("Ann's; file.vcf.gz", gzip.compress(COHORT))
    page.press("Score")
    page.see("The file has 2 samples")
    page.follow("How to read the file")
    page.type("Sample", "P1")
    page.press("Score")
    page.see("5 of 5 variants")
    shown = last_result(api)
    assert shown["outputs"]["count"] == 5
    assert run_shown_command(api, page)["outputs"] == shown["outputs"]

    page.press("Clear")
    page.follow("Type the alleles")
    page.type("rs2736100", "CA")
    page.press("Score")
    page.see("1 of 5 variants")
    page.press("rs498872")
    assert page.focused().accessible_name == "rs498872"


def test_a_cohort_with_covariates(page):
    page.go("#/lists/glioma-grs5")
    page.give_file("cohort.vcf", COHORT)
    page.give_file("people.csv", "id,age\nP1,40\nP2,400\n", "Add a CSV file")
    page.choose("Column for Patient reference", "id")
    page.press("Score the list")
    assert page.text(".tiles dd").split() == ["2", "1", "0", "0", "1"]
    assert page.rows("Rows with errors")[0][0] == "P2"
    page.check("lists-genetic")

#include "core/genotype_files/cohort.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/oncorisk-cohort-XXXXXX";
static const char *const names[] = {"a.bed", "a.bim", "a.fam", "a.vcf"};

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void remove_folder(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(names[i]);
    rmdir(folder);
}

TestSuite(cohort, .init = enter_folder, .fini = remove_folder);

static void save(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* -1 stands for no call. */
static void expect_copies(const struct cohort *cohort, size_t variant, const double *expected)
{
    double copies[3];
    cr_assert_eq(cohort->sample_count, 3);
    cohort_copies(cohort, variant, copies);
    for (size_t i = 0; i < 3; i++)
        cr_expect_eq(isnan(copies[i]) ? -1 : copies[i], expected[i], "%zu, %zu", variant, i);
}

Test(cohort, counts_the_first_allele_of_a_plink_set)
{
    struct error err;
    save("a.fam", "F 1 0 0 1 -9\nF 2 0 0 2 -9\nG 1 0 0 2 -9\n");
    save("a.bim", "1\trs1\t0\t100\tA\tG\n23\t.\t0\t200\t0\tT\n");
    save("a.bed", "\x6c\x1b\x01\x38\x1f");
    struct cohort *cohort = cohort_open("a.bed", BUILD_GRCH38, &err);
    cr_assert(cohort, "%s", err.detail);
    cr_assert_eq(cohort->variant_count, 2);
    cr_expect_str_eq(cohort->samples[2], "G_1");
    cr_expect_str_eq(cohort->variants[1].variant.effect, "T");
    cr_expect_eq(cohort->variants[1].variant.positions[BUILD_GRCH38], 200);
    expect_copies(cohort, 0, (double[]){2, 1, 0});
    expect_copies(cohort, 1, (double[]){2, 2, -1});
    cohort_close(cohort);

    save("a.bed", "\x6c\x1b\x01\x38");
    cr_expect(!cohort_open("a.bed", BUILD_UNKNOWN, &err) && strstr(err.detail, "cut short"));
}

Test(cohort, has_a_variant_for_each_alt_of_a_vcf)
{
    struct error err;
    save("a.vcf", "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=249250621>\n"
                  "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\tC\n"
                  "chr1\t10\trs1;rs9\tA\tc,T\t.\tPASS\t.\tGT\t1|2\t2/2\t./1\n"
                  "chr1\t20\trs2\tA\tG\t.\tLowQual\t.\tGT\t0/0\t0/1\t1/1\n"
                  "chr1\t30\trs3\tA\t<DEL>\t.\t.\t.\tGT\t0/0\t0/1\t1/1\n"
                  "chr1\t40\t.\tA\tG\t.\t.\t.\tGT:DS\t0/0:0.25\t0/1:.\t./.\n");
    struct cohort *cohort = cohort_open("a.vcf", BUILD_UNKNOWN, &err);
    cr_assert(cohort, "%s", err.detail);
    cr_assert_eq(cohort->variant_count, 3);
    cr_expect_eq(cohort->build, BUILD_GRCH37);
    cr_expect_str_eq(cohort->variants[0].variant.id, "rs1");
    cr_expect_str_eq(cohort->variants[0].variant.effect, "C");
    expect_copies(cohort, 0, (double[]){1, 0, -1});
    expect_copies(cohort, 1, (double[]){1, 2, -1});
    expect_copies(cohort, 2, (double[]){0.25, 1, -1});
    cohort_close(cohort);

    cr_expect(!cohort_open("a.vcf", BUILD_GRCH38, &err) && strstr(err.detail, "build"));
}

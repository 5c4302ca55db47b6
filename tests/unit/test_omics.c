/* Expected values are from R: FactoMineR's PCA, samr's statistics and fudge factor, sva's ComBat,
 * and the Hardy-Weinberg distribution written out with lfactorial, all on the same formulas. */
#include "core/train/lanczos.h"
#include "core/train/name_index.h"
#include "core/train/pca.h"
#include "core/train/prognostic/combat.h"
#include "core/train/prognostic/sam.h"
#include "core/train/variant_quality.h"

#include <criterion/criterion.h>
#include <math.h>

static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct algebra *algebra;
static struct error err;

static void start(void)
{
    algebra = algebra_open(&err);
    cr_assert(algebra, "%s", err.detail);
}

static void finish(void)
{
    algebra_close(algebra);
    arena_close(&arena);
}

TestSuite(omics, .init = start, .fini = finish);

static struct matrix matrix_of(size_t rows, size_t columns, double (*cell)(double, double))
{
    struct matrix matrix;
    cr_assert(MATRIX_NEW(&arena, matrix, rows, columns, &err));
    for (size_t j = 0; j < columns; j++)
        for (size_t i = 0; i < rows; i++)
            matrix_column(&matrix, j)[i] = cell((double)i, (double)j);
    return matrix;
}

static double wave(double i, double j)
{
    return sin((i + 1) * (j + 1) * 0.7) + (j + 1) * 0.3 * cos(i * 1.3) + j;
}

Test(omics, components_match_factominer_on_tall_and_wide_data)
{
    const struct {
        size_t rows, columns;
        double variances[3], first_row[3];
    } cases[] = {
        {12, 5, {2.9475902189, 0.8703514892, 0.7295154997}, {2.764493575, 0.163737193, 0.48829183}},
        {5, 9, {6.301368595, 1.3138355824, 0.8129880973}, {3.446426481, 1.021111666, 0.624152225}},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const struct matrix data = matrix_of(cases[c].rows, cases[c].columns, wave);
        const struct matrix scores = matrix_of(cases[c].rows, 3, wave);
        struct pca pca;
        cr_assert(pca_fit(algebra, &data, 3, &arena, &pca, &err));
        algebra_multiply(algebra, AS_STORED, &data, &pca.loadings, &scores);
        for (size_t k = 0; k < 3; k++) {
            cr_expect_float_eq(pca.variances[k], cases[c].variances[k], 1e-8);
            cr_expect_float_eq(fabs(matrix_column(&scores, k)[0]), cases[c].first_row[k], 1e-8);
        }
    }
}

Test(omics, components_stop_at_the_rank_and_refuse_a_constant_column)
{
    const struct matrix data = matrix_of(5, 9, wave);
    struct pca pca;
    cr_assert(pca_fit(algebra, &data, 30, &arena, &pca, &err));
    cr_expect_eq(pca.loadings.columns, 4);
    for (size_t i = 0; i < data.rows; i++)
        matrix_column(&data, 2)[i] = 0.1;
    cr_expect_not(pca_fit(algebra, &data, 2, &arena, &pca, &err));
    cr_expect_str_eq(err.detail, "column 3 is constant");
}

enum { SAMPLES = 18, PROBES = 600, CHANGED = 40 };

Test(omics, lanczos_gives_lapacks_eigenvectors_at_any_rank)
{
    enum { SIZE = 420, WANTED = 5 };
    const size_t ranks[] = {5, 60, 300, 900};
    for (size_t r = 0; r < COUNT_OF(ranks); r++) {
        struct random random = random_stream(r, 0);
        struct matrix data, gram, ours, theirs;
        double our_values[SIZE], their_values[SIZE];
        cr_assert(MATRIX_NEW(&arena, data, ranks[r], SIZE, &err) &&
                  MATRIX_NEW(&arena, gram, SIZE, SIZE, &err) &&
                  MATRIX_NEW(&arena, ours, SIZE, WANTED, &err) &&
                  MATRIX_NEW(&arena, theirs, SIZE, WANTED, &err));
        for (size_t at = 0; at < ranks[r] * SIZE; at++)
            data.values[at] = random_normal(&random);
        algebra_gram(algebra, TRANSPOSED, &data, &gram);
        cr_assert(lanczos_top_eigenvectors(algebra, &gram, our_values, &ours, &err));
        algebra_gram(algebra, TRANSPOSED, &data, &gram);
        cr_assert(algebra_top_eigenvectors(algebra, &gram, their_values, &theirs, &err));
        for (size_t j = 0; j < WANTED; j++)
            cr_expect_float_eq(our_values[j], their_values[j], 1e-9);
        double worst = 0;
        for (size_t at = 0; at < (size_t)SIZE * WANTED; at++)
            worst = fmax(worst, fabs(fabs(ours.values[at]) - fabs(theirs.values[at])));
        cr_expect_lt(worst, 1e-8);
    }
}

static double expression(double i, double j)
{
    return sin((i + 1) * (j + 1) * 0.7 + i * i) * (1 + fmod(j, 7) / 3) +
           (j < CHANGED && fmod(i, 3) == 0 ? 4 : 0);
}

static void read_column(const void *matrix, size_t probe, double *values)
{
    for (size_t i = 0; i < SAMPLES; i++)
        values[i] = matrix_column(matrix, probe)[i];
}

static struct sam run_sam(const struct matrix *matrix, size_t groups)
{
    size_t group[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        group[i] = groups == 2 ? i % 3 == 0 : i % 3;
    const struct sam_data data = {PROBES, SAMPLES, groups, group, read_column, matrix};
    struct random random = random_stream(1, 0);
    struct sam sam;
    cr_assert(sam_run(algebra, &data, 100, &random, &arena, &sam, &err));
    return sam;
}

Test(omics, sam_statistics_match_samr)
{
    const struct matrix matrix = matrix_of(SAMPLES, PROBES, expression);
    const struct sam two = run_sam(&matrix, 2), three = run_sam(&matrix, 3);
    cr_expect_float_eq(two.fudge, 0.370580554221, 1e-9);
    cr_expect_float_eq(two.statistics[0], 5.809061528155, 1e-9);
    cr_expect_float_eq(two.statistics[PROBES - 1], -0.330620025802, 1e-9);
    cr_expect_float_eq(three.fudge, 0.387335573353, 1e-9);
    cr_expect_float_eq(three.statistics[0], 2.744313046316, 1e-9);
    cr_expect_float_eq(three.statistics[PROBES - 1], 0.318234678178, 1e-9);
}

Test(omics, sam_finds_planted_probes_at_about_its_false_discovery_rate)
{
    const struct matrix matrix = matrix_of(SAMPLES, PROBES, expression);
    size_t true_calls = 0, false_calls = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct random random = random_stream(seed, 1);
        for (size_t at = 0; at < (size_t)SAMPLES * PROBES; at++)
            matrix.values[at] =
                random_normal(&random) + (at / SAMPLES < CHANGED && at % 3 == 0 ? 3 : 0);
        const struct sam sam = run_sam(&matrix, 2);
        for (size_t probe = 0; probe < PROBES; probe++)
            *(probe < CHANGED ? &true_calls : &false_calls) += sam.q_values[probe] < 0.1;
    }
    cr_expect_gt(true_calls, 9 * CHANGED);
    cr_expect(false_calls > 10 && false_calls < 60, "%zu false calls", false_calls);
}

Test(omics, combat_matches_sva_and_names_what_it_cannot_adjust)
{
    const struct matrix all = matrix_of(SAMPLES, 46, expression);
    const struct matrix matrix = matrix_slice(&all, 35, 11);
    size_t batch[SAMPLES], samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        batch[i] = i % 3;
        samples[i] = i;
        matrix_column(&matrix, 10)[i] *= batch[i] != 1;
    }
    const struct batches batches = {batch, (const char *const[]){"a", "b", "c"}, 3};
    const double first[] = {1.670050964606, 2.22632539845, 0.158304853065};
    struct combat combat;
    cr_assert(combat_fit(&matrix, &batches, samples, SAMPLES, &arena, &combat, &err));
    for (size_t i = 0; i < 3; i++)
        cr_expect_float_eq(combat_adjust(combat_line(&combat, 0, i), matrix.values[i]), first[i],
                           1e-9);
    cr_expect_str_eq(combat.constant_in[10], "b");
    cr_expect_eq(combat_adjust(combat_line(&combat, 10, 0), 7), 7);
    cr_expect_not(combat_fit(&matrix, &batches, samples, 5, &arena, &combat, &err));
    cr_expect(strstr(err.detail, "batch c has only one sample"));
}

Test(omics, hardy_weinberg_is_exact_far_into_the_tail)
{
    const struct {
        size_t genotypes[3];
        double p;
    } cases[] = {{{5, 11, 84}, 9.18859467709e-04},
                 {{1211, 2465, 1273}, 7.98048413559e-01},
                 {{0, 60, 40}, 2.55538676365e-06},
                 {{300, 100, 600}, 3.30126959970e-144},
                 {{0, 0, 50}, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_float_eq(hardy_weinberg_p(cases[i].genotypes) / cases[i].p, 1, 1e-9);
    cr_expect_eq(hardy_weinberg_p((size_t[]){50000, 0, 50000}), 0);
}

Test(omics, quality_and_linkage_pass_over_missing_calls)
{
    const double first[] = {0, 1, 2, NAN, 1}, second[] = {2, 1, 0, 0, NAN};
    const struct variant_quality quality = variant_quality_of(first, NULL, 5);
    cr_expect_eq(quality.call_rate, 0.8);
    cr_expect_eq(quality.frequency, 0.5);
    cr_expect_eq(quality_verdict(quality, (struct quality_floors){0.8, 0.5}), QUALITY_PASSED);
    cr_expect_eq(quality_verdict(quality, (struct quality_floors){0.9}), QUALITY_UNCALLED);
    cr_expect_eq(quality_verdict(variant_quality_of(second, (size_t[]){2, 3}, 2),
                                 (struct quality_floors){0}),
                 QUALITY_RARE);
    cr_expect_float_eq(linkage_r(first, second, 5), -1, 1e-12);
    cr_expect_eq(linkage_r(first, (double[]){1, 1, 1, 0, 1}, 5), 0);
}

Test(omics, a_name_index_finds_every_item_of_a_name_in_any_case)
{
    const char *const names[] = {"TP53", NULL, "egfr", "tp53"};
    struct name_index index;
    cr_assert(name_index_make(names, 4, &arena, &index, &err));
    cr_expect_eq(name_index_find(&index, "Tp53"), 0);
    cr_expect_eq(name_index_next(&index, 0), 3);
    cr_expect_eq(name_index_next(&index, 3), NAME_ABSENT);
    cr_expect_eq(name_index_find(&index, "KRAS"), NAME_ABSENT);
}

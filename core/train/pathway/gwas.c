#include "core/train/pathway/gwas.h"

#include "core/base/buffer.h"
#include "core/stats/distributions.h"
#include "core/train/columns.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    ID,
    CHROMOSOME,
    POSITION,
    EFFECT,
    OTHER,
    BETA,
    ODDS_RATIO,
    ERROR,
    LOWER,
    UPPER,
    P_VALUE,
    STUDY,
    TEST,
    BUILD,
};

static const struct column_kind kinds[] = {
    [ID] = {COLUMN_NAMES("snp", "rsid", "rs_id", "id", "variant_id", "marker_name")},
    [CHROMOSOME] = {COLUMN_NAMES("chromosome", "chr", "chrom", "#chrom")},
    [POSITION] = {COLUMN_NAMES("position", "pos", "bp", "base_pair_location")},
    [EFFECT] = {COLUMN_NAMES("effect_allele", "ea", "risk_allele", "a1", "alt"), true},
    [OTHER] = {COLUMN_NAMES("other_allele", "oa", "nea", "a2", "omitted", "ref")},
    [BETA] = {COLUMN_NAMES("beta", "b", "log_or")},
    [ODDS_RATIO] = {COLUMN_NAMES("odds_ratio", "or")},
    [ERROR] = {COLUMN_NAMES("se", "standard_error", "std_err", "log(or)_se")},
    [LOWER] = {COLUMN_NAMES("ci_lower", "lower_ci", "l95")},
    [UPPER] = {COLUMN_NAMES("ci_upper", "upper_ci", "u95")},
    [P_VALUE] = {COLUMN_NAMES("p", "p_value", "pval")},
    [STUDY] = {COLUMN_NAMES("study", "study_id")},
    [TEST] = {COLUMN_NAMES("test")},
    [BUILD] = {BUILD_NAMES},
};

/* Past this share of a file's variants, its alleles or its positions are not the cohort's. */
static const double most_mismatched = 0.25;

struct finding {
    size_t variant, study;
    double log_odds, error;
};

struct reading {
    const struct lookup *lookup;
    struct gwas *gwas;
    struct build_witness *witness;
    struct buffer findings;
    /* Of the present file. */
    json_t *studies; /* each name's number */
    size_t shared, mismatched;
    size_t placed, moved; /* of those that both it and the cohort give a position */
    struct build_signs signs;
};

static bool check_columns(const size_t *columns, struct error *err)
{
    if (columns[ID] == TABLE_NO_COLUMN &&
        (columns[CHROMOSOME] == TABLE_NO_COLUMN || columns[POSITION] == TABLE_NO_COLUMN))
        return fail(err, ERR_INVALID, "", "needs a column snp, or both chromosome and position");
    if (columns[BETA] == TABLE_NO_COLUMN && columns[ODDS_RATIO] == TABLE_NO_COLUMN)
        return fail(err, ERR_INVALID, "", "needs a column beta or odds_ratio");
    if (columns[ERROR] == TABLE_NO_COLUMN && columns[P_VALUE] == TABLE_NO_COLUMN &&
        (columns[LOWER] == TABLE_NO_COLUMN || columns[UPPER] == TABLE_NO_COLUMN))
        return fail(err, ERR_INVALID, "", "needs a column se or p, or both ci_lower and ci_upper");
    return true;
}

/* On the log scale. An interval may be of the odds ratio or of its logarithm, whichever column has
 * the effect, so it is taken on the scale where it is centred on the effect. */
static double interval_width(double lower, double upper, double log_odds)
{
    const bool of_ratio =
        lower > 0 && fabs(log(lower * upper) / 2 - log_odds) < fabs((lower + upper) / 2 - log_odds);
    return of_ratio ? log(upper / lower) : upper - lower;
}

/* Leaves either number NaN if the row does not give it. */
static bool read_effect(const struct table *table, const struct row *row, const size_t *columns,
                        struct finding *finding, struct error *err)
{
    double numbers[P_VALUE + 1];
    for (size_t kind = BETA; kind <= P_VALUE; kind++) {
        if (!column_number(table, row, columns[kind], &numbers[kind], err))
            return false;
        const bool may_be_negative = kind == BETA || kind == LOWER || kind == UPPER;
        if ((!may_be_negative && numbers[kind] < 0) || (kind == P_VALUE && numbers[kind] > 1))
            return table_fail(table, row->line, columns[kind], err, "must be %s",
                              kind == P_VALUE ? "from 0 to 1" : "above 0");
    }
    finding->log_odds = isnan(numbers[BETA]) ? log(numbers[ODDS_RATIO]) : numbers[BETA];
    const double width = interval_width(numbers[LOWER], numbers[UPPER], finding->log_odds);
    finding->error = numbers[ERROR] > 0 ? numbers[ERROR] : width / (2 * NORMAL_975);
    if (!(finding->error > 0))
        finding->error = fabs(finding->log_odds / normal_quantile(numbers[P_VALUE] / 2));
    return true;
}

static bool number_study(struct reading *reading, const char *name, size_t *study,
                         struct error *err)
{
    if (!json_object_get(reading->studies, name) &&
        json_object_set_new(reading->studies, name,
                            json_integer((json_int_t)reading->gwas->studies++)) != 0)
        return fail_memory(err);
    *study = (size_t)json_integer_value(json_object_get(reading->studies, name));
    return true;
}

static void compare_places(struct reading *reading, const struct cohort_variant *own,
                           uint64_t locus)
{
    if (!locus || !own->variant.chromosome || !own->position)
        return;
    /* Files differ by one base in where an indel starts, and in whether they count from 0. */
    const uint64_t expected = locus_of(own->variant.chromosome, own->position);
    reading->placed++;
    reading->moved += locus > expected + 1 || expected > locus + 1;
}

static bool read_row(void *context, const struct table *table, const struct row *row,
                     const size_t *columns, struct error *err)
{
    struct reading *reading = context;
    const uint8_t chromosome = column_chromosome(table, row, columns[CHROMOSOME]);
    const char *study = column_text(table, row, columns[STUDY]);
    struct sought sought = {column_text(table, row, columns[ID]), 0,
                            column_text(table, row, columns[EFFECT]),
                            column_text(table, row, columns[OTHER])};
    double position;
    if (!check_columns(columns, err) ||
        !column_position(table, row, columns[POSITION], &position, err))
        return false;
    /* PLINK also gives a row to each covariate. */
    const char *test = column_text(table, row, columns[TEST]);
    if (!sought.effect || (test && strcasecmp(test, "ADD") != 0))
        return true;
    if (chromosome && position >= 1)
        sought.locus = locus_of(chromosome, (uint32_t)position);
    build_signs_add(&reading->signs, sought.id, chromosome, (uint32_t)sought.locus,
                    column_text(table, row, columns[BUILD]));
    /* PLINK 2 may have tested the reference allele. */
    if (sought.other && strcmp(sought.other, sought.effect) == 0)
        sought.other = NULL;
    const struct found found = lookup_find(reading->lookup, sought);
    if (found.variant == NAME_ABSENT)
        return true;
    compare_places(reading, &reading->lookup->cohort->variants[found.variant], sought.locus);
    struct finding finding = {found.variant};
    if (!read_effect(table, row, columns, &finding, err) ||
        !number_study(reading, study ? study : "", &finding.study, err))
        return false;
    if (!isfinite(finding.log_odds) || !isfinite(finding.error) || !(finding.error > 1e-100))
        return true;
    reading->shared++;
    reading->mismatched += !found.match;
    finding.log_odds *= found.sign;
    if (found.match)
        buffer_append(&reading->findings, &finding, sizeof finding);
    return true;
}

static bool read_file(struct reading *reading, const char *path, struct error *err)
{
    reading->shared = reading->mismatched = reading->placed = reading->moved = 0;
    reading->signs = (struct build_signs){path};
    json_object_clear(reading->studies);
    if (!columns_read(path, kinds, COUNT_OF(kinds), read_row, reading, err) ||
        !buffer_check(&reading->findings, err) ||
        !builds_agree(reading->witness, &reading->signs, err))
        return false;
    if ((double)reading->moved > most_mismatched * (double)reading->placed)
        return fail(err, ERR_INVALID, "",
                    "%s: is on another genome build than the genotypes: %zu of the %zu variants "
                    "that they share lie elsewhere. If the genes are on the genotypes' build, "
                    "remove its column of positions",
                    path, reading->moved, reading->placed);
    const size_t shared = reading->shared;
    if (!shared)
        return fail(err, ERR_INVALID, "",
                    "%s: none of its variants is in the genotypes, by id or by position", path);
    if ((double)reading->mismatched > most_mismatched * (double)shared)
        return fail(
            err, ERR_INVALID, "",
            "%s: the alleles of %zu of the %zu variants that it shares with the genotypes do "
            "not match theirs; check its allele columns and the genome build",
            path, reading->mismatched, shared);
    reading->gwas->mismatched += reading->mismatched;
    return true;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->variant != b->variant)
        return a->variant < b->variant ? -1 : 1;
    if (a->study != b->study)
        return a->study < b->study ? -1 : 1;
    if (a->error != b->error)
        return a->error < b->error ? -1 : 1;
    return (a->log_odds > b->log_odds) - (a->log_odds < b->log_odds);
}

static void pool(struct finding *findings, size_t count, struct gwas *gwas)
{
    if (count)
        qsort(findings, count, sizeof *findings, compare_findings);
    for (size_t first = 0, at = 0; first < count; first = at, gwas->variants++) {
        const size_t variant = findings[first].variant;
        double precision = 0, weighted = 0;
        for (; at < count && findings[at].variant == variant; at++) {
            if (at > first && findings[at].study == findings[at - 1].study) {
                gwas->repeated++;
                continue;
            }
            const double weight = 1 / (findings[at].error * findings[at].error);
            precision += weight;
            weighted += weight * findings[at].log_odds;
        }
        gwas->log_odds[variant] = weighted / precision;
        gwas->z[variant] = weighted / sqrt(precision);
    }
}

bool gwas_read(struct gwas_files files, const struct lookup *lookup, struct build_witness *witness,
               struct arena *arena, struct gwas *gwas, struct error *err)
{
    struct reading reading = {lookup, gwas, witness, .studies = json_object()};
    *gwas = (struct gwas){0};
    bool read = (reading.studies || fail_memory(err)) &&
                ARENA_NEW(arena, gwas->log_odds, lookup->cohort->variant_count, err) &&
                ARENA_NEW(arena, gwas->z, lookup->cohort->variant_count, err);
    for (size_t i = 0; read && i < files.count; i++)
        read = read_file(&reading, files.paths[i], err);
    if (read)
        pool((struct finding *)reading.findings.data,
             reading.findings.size / sizeof(struct finding), gwas);
    json_decref(reading.studies);
    buffer_close(&reading.findings);
    return read;
}

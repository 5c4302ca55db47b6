#include "core/genotype_files/pgs_rows.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

const char *const pgs_column_names[] = {
    "rsID",
    "chr_name",
    "chr_position",
    "effect_allele",
    "other_allele",
    "effect_weight",
    "OR",
    "HR",
    "dosage_0_weight",
    "dosage_1_weight",
    "dosage_2_weight",
    "is_dominant",
    "is_recessive",
    "is_haplotype",
    "is_diplotype",
    "is_interaction",
    "hm_rsID",
    "hm_chr",
    "hm_pos",
    "hm_inferOtherAllele",
    "allelefrequency_effect",
    NULL,
};

/* A file for several ancestries has columns such as allelefrequency_effect_European. */
static bool choose_frequencies(struct pgs_rows *rows, const char *wanted, struct error *err)
{
    static const char prefix[] = "allelefrequency_effect_";
    size_t offered = 0, fitting = 0, column = 0;
    const char *name = NULL;
    for (size_t i = 0; i < table_width(rows->table); i++) {
        const char *header = table_name(rows->table, i);
        if (strncasecmp(header, prefix, strlen(prefix)) != 0)
            continue;
        header += strlen(prefix);
        offered++;
        if (!wanted || text_matches(header, strlen(header), wanted)) {
            fitting++;
            column = i;
            name = header;
        }
    }
    if (!offered || (rows->columns[FREQUENCY] != TABLE_NO_COLUMN && !(wanted && fitting)))
        return true;
    if (fitting != 1)
        return fail(err, ERR_INVALID, "",
                    "the population must be the NAME of one of the file's %zu columns %sNAME",
                    offered, prefix);
    rows->columns[FREQUENCY] = column;
    return (rows->pgs->population = arena_copy(&rows->pgs->arena, name, strlen(name), err));
}

bool pgs_rows_bind(struct pgs_rows *rows, struct pgs *pgs, const struct table *table,
                   const struct pgs_options *options, struct error *err)
{
    *rows = (struct pgs_rows){
        pgs,
        table,
        .authors_build = options->build != BUILD_UNKNOWN
                             ? options->build
                             : build_parse(slice_of(pgs->facts[PGS_BUILD])),
        .harmonised_build = build_parse(slice_of(pgs->facts[PGS_HARMONISED_BUILD])),
    };
    for (size_t i = 0; i < PGS_COLUMN_COUNT; i++)
        if (!(i == EFFECT_ALLELE ? table_find : table_find_optional)(table, pgs_column_names[i],
                                                                     &rows->columns[i], err))
            return false;
    return choose_frequencies(rows, options->population, err);
}

static struct slice text_in(const struct pgs_rows *rows, enum pgs_column column)
{
    if (rows->columns[column] == TABLE_NO_COLUMN)
        return slice_of(NULL);
    const struct cell cell = rows->row->cells[rows->columns[column]];
    return cell_is_missing(cell) ? slice_of(NULL) : (struct slice){cell.text, cell.length};
}

static bool refuse(const struct pgs_rows *rows, enum pgs_column column, const char *reason,
                   struct error *err)
{
    return fail(err, ERR_INVALID, "", "line %" PRIu64 ", column %s: %s", rows->row->line,
                pgs_column_names[column], reason);
}

/* NaN if there is none. */
static bool number_in(const struct pgs_rows *rows, enum pgs_column column, double *value,
                      struct error *err)
{
    const size_t index = rows->columns[column];
    *value = NAN;
    return index == TABLE_NO_COLUMN || slice_is(text_in(rows, column), "NR") ||
           table_number(rows->table, rows->row->cells[index], rows->row->line, index, value, err);
}

static bool flag_in(const struct pgs_rows *rows, enum pgs_column column, bool *flag,
                    struct error *err)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "0", "1"};
    const struct slice text = text_in(rows, column);
    *flag = false;
    for (size_t i = 0; text.length && i < COUNT_OF(words); i++) {
        if (text_matches(text.text, text.length, words[i])) {
            *flag = i % 2;
            return true;
        }
    }
    return !text.length || refuse(rows, column, "must be True or False", err);
}

static bool check_is_one_variant(const struct pgs_rows *rows, struct error *err)
{
    static const char reason[] = "haplotypes, diplotypes and interactions cannot be scored";
    bool flag;
    for (enum pgs_column column = IS_HAPLOTYPE; column <= IS_INTERACTION; column++)
        if (!flag_in(rows, column, &flag, err) || (flag && !refuse(rows, column, reason, err)))
            return false;
    for (enum pgs_column column = RSID; column <= EFFECT_ALLELE; column++)
        if (strstr(text_in(rows, column).text, "_x_") ||
            (column != RSID && strchr(text_in(rows, column).text, ';')))
            return refuse(rows, column, reason, err);
    return true;
}

/* A SNP's allele takes no memory. NULL if it is no allele; *kept turns false if memory ran out. */
static const char *keep_allele(struct pgs_rows *rows, struct slice text, bool *kept,
                               struct error *err)
{
    static const char bases[] = "A\0C\0G\0T";
    const char *base = text.length == 1 ? memchr(bases, *text.text, sizeof bases) : NULL;
    if (base && *base)
        return base;
    char *copy = text.length ? allele_copy(text, &rows->pgs->arena, err) : NULL;
    *kept &= copy || !text.length;
    return copy && allele_is_valid(slice_of(copy)) ? copy : NULL;
}

/* The Catalog writes A/C for an other allele that could be either. */
static bool read_alleles(struct pgs_rows *rows, struct variant *variant, struct error *err)
{
    static const char reason[] = "must be bases, or -, I or D for an indel";
    const struct slice given = text_in(rows, OTHER_ALLELE);
    bool kept = true;
    variant->effect = keep_allele(rows, text_in(rows, EFFECT_ALLELE), &kept, err);
    variant->other =
        keep_allele(rows, given.length ? given : text_in(rows, HM_OTHER_ALLELE), &kept, err);
    if (!kept)
        return false;
    if (!variant->effect)
        return refuse(rows, EFFECT_ALLELE, reason, err);
    if (given.length && !variant->other && !strpbrk(given.text, "/,"))
        return refuse(rows, OTHER_ALLELE, reason, err);
    return !variant->other || strcmp(variant->effect, variant->other) != 0 ||
           refuse(rows, OTHER_ALLELE, "must differ from the effect allele", err);
}

static bool read_position(const struct pgs_rows *rows, enum pgs_column column, enum build build,
                          struct variant *variant, struct error *err)
{
    double position;
    if ((int)build >= BUILD_COUNT)
        return true;
    if (!number_in(rows, column, &position, err))
        return false;
    if (isnan(position))
        return true;
    if (position < 0 || position >= UINT32_MAX || position != floor(position))
        return refuse(rows, column, "must be a whole number", err);
    variant->positions[build] = variant->chromosome ? (uint32_t)position : 0;
    return true;
}

/* A row that cannot be placed stays, under a name that no file has, and counts as missing. */
static bool read_place(struct pgs_rows *rows, struct variant *variant, struct error *err)
{
    const uint8_t authors = chromosome_parse(text_in(rows, CHR_NAME));
    const uint8_t harmonised = chromosome_parse(text_in(rows, HM_CHR));
    variant->chromosome = harmonised ? harmonised : authors;
    if ((variant->chromosome == authors &&
         !read_position(rows, CHR_POSITION, rows->authors_build, variant, err)) ||
        (harmonised && !read_position(rows, HM_POS, rows->harmonised_build, variant, err)))
        return false;
    const struct slice id = text_in(rows, text_in(rows, HM_RSID).length ? HM_RSID : RSID);
    if (id_is_valid(id))
        return (variant->id = arena_copy(&rows->pgs->arena, id.text, id.length, err));
    if (variant->positions[BUILD_GRCH37] || variant->positions[BUILD_GRCH38])
        return true;
    rows->unplaced++;
    return (variant->id =
                arena_print(&rows->pgs->arena, err, "unplaced-line-%" PRIu64, rows->row->line));
}

static bool read_effect(const struct pgs_rows *rows, double *weight, struct error *err)
{
    *weight = NAN;
    for (enum pgs_column column = EFFECT_WEIGHT; isnan(*weight) && column <= HAZARD_RATIO;
         column++) {
        if (!number_in(rows, column, weight, err))
            return false;
        if (column != EFFECT_WEIGHT && *weight <= 0)
            return refuse(rows, column, "must be above 0", err);
        *weight = column == EFFECT_WEIGHT ? *weight : log(*weight);
    }
    return !isnan(*weight) || refuse(rows, EFFECT_WEIGHT, "must be given", err);
}

/* Weights by dosage go before an effect_weight in the same row. */
static bool read_weights(const struct pgs_rows *rows, double *per_copy, double by_copies[3],
                         struct error *err)
{
    size_t given = 0;
    for (unsigned copies = 0; copies <= 2; copies++) {
        if (!number_in(rows, DOSAGE_0_WEIGHT + copies, &by_copies[copies], err))
            return false;
        given += isnan(by_copies[copies]) == 0;
    }
    *per_copy = NAN;
    if (given)
        return given == 3 || refuse(rows, DOSAGE_0_WEIGHT, "all three dosages need a weight", err);
    bool dominant, recessive;
    double weight;
    if (!read_effect(rows, &weight, err) || !flag_in(rows, IS_DOMINANT, &dominant, err) ||
        !flag_in(rows, IS_RECESSIVE, &recessive, err))
        return false;
    by_copies[0] = 0;
    by_copies[1] = dominant ? weight : 0;
    by_copies[2] = weight;
    *per_copy = dominant || recessive ? NAN : weight;
    return !(dominant && recessive) || refuse(rows, IS_RECESSIVE, "the row is also dominant", err);
}

bool pgs_rows_add(struct pgs_rows *rows, const struct row *row, struct error *err)
{
    struct pgs *pgs = rows->pgs;
    struct variant variant = {0};
    double per_copy, by_copies[3];
    rows->row = row;
    if (!check_is_one_variant(rows, err) || !read_alleles(rows, &variant, err) ||
        !read_place(rows, &variant, err) || !read_weights(rows, &per_copy, by_copies, err) ||
        !number_in(rows, FREQUENCY, &variant.frequency, err))
        return false;
    if (variant.frequency < 0 || variant.frequency > 1)
        return refuse(rows, FREQUENCY, "must be from 0 to 1", err);
    buffer_append(&pgs->variant_room, &variant, sizeof variant);
    buffer_append(&pgs->per_copy_room, &per_copy, sizeof per_copy);
    buffer_append(&pgs->by_copies_room, by_copies, sizeof by_copies);
    pgs->count++;
    return buffer_check(&pgs->variant_room, err) && buffer_check(&pgs->per_copy_room, err) &&
           buffer_check(&pgs->by_copies_room, err);
}

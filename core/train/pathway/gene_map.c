#include "core/train/pathway/gene_map.h"

#include "core/base/buffer.h"
#include "core/train/columns.h"

#include <math.h>
#include <stdlib.h>

enum { GENE, CHROMOSOME, START, START_FROM_0, END, BUILD };
static const struct column_kind gene_kinds[] = {
    [GENE] = {GENE_NAMES, true},
    [CHROMOSOME] = {COLUMN_NAMES("chromosome", "chr", "chrom", "chromosome_name"), true},
    [START] = {COLUMN_NAMES("start", "start_position", "start0", "tx_start"), true},
    [START_FROM_0] = {COLUMN_NAMES("start0", "tx_start")},
    [END] = {COLUMN_NAMES("end", "end_position", "tx_end"), true},
    [BUILD] = {BUILD_NAMES},
};

enum { SNP = GENE + 1, FDR };
static const struct column_kind eqtl_kinds[] = {
    [GENE] = {GENE_NAMES, true},
    [SNP] = {COLUMN_NAMES("snp", "rsid", "rs_id", "id", "variant_id"), true},
    [FDR] = {COLUMN_NAMES("fdr", "qval", "q_value")},
};

static const double eqtl_fdr = 0.05;

/* Studies look for a gene's own eQTLs within this many bases, and most lie far nearer. */
enum { CIS_BASES = 1000000, FEWEST_ASTRAY = 10 };
static const double most_astray = 0.1;

/* Where the nearest of a gene's eQTLs lies. */
enum reach { REACH_NONE, REACH_OTHER_CHROMOSOME, REACH_FAR, REACH_CIS, REACH_COUNT };

struct gene_place {
    uint8_t chromosome; /* 0 if the file of genes lacks it */
    double start, end;
    enum reach reach;
};

struct mapping {
    const struct gene_sets *sets;
    const struct lookup *lookup;
    const bool *wanted;
    double flank_bases;
    struct build_signs signs; /* of the file of genes */
    struct gene_place *places;
    struct buffer links; /* each a gene in the upper half of 64 bits and a variant in the lower */
    size_t rows_joined;  /* of the present file */
};

static size_t find_gene(const struct mapping *mapping, const char *name)
{
    return name ? name_index_find(&mapping->sets->by_gene_name, name) : NAME_ABSENT;
}

static void add_link(struct mapping *mapping, size_t gene, size_t variant)
{
    const uint64_t link = (uint64_t)gene << 32 | variant;
    if (mapping->wanted[variant])
        buffer_append(&mapping->links, &link, sizeof link);
}

/* A gene may have a row for each transcript. */
static void widen(struct gene_place *place, uint8_t chromosome, double start, double end)
{
    if (!place->chromosome)
        *place = (struct gene_place){chromosome, start, end};
    else if (place->chromosome == chromosome)
        *place = (struct gene_place){chromosome, fmin(start, place->start), fmax(end, place->end)};
}

static void note_eqtl(struct gene_place *place, const struct cohort_variant *eqtl)
{
    if (!place->chromosome || !eqtl->variant.chromosome || !eqtl->position)
        return;
    const double gap = fmax(place->start - eqtl->position, eqtl->position - place->end);
    const enum reach reach = eqtl->variant.chromosome != place->chromosome ? REACH_OTHER_CHROMOSOME
                             : gap > CIS_BASES                             ? REACH_FAR
                                                                           : REACH_CIS;
    place->reach = reach > place->reach ? reach : place->reach;
}

/* A true distant eQTL is mostly on another chromosome. Another build moves a gene along its own. */
static bool check_reach(struct gene_map_files files, const struct mapping *mapping,
                        struct error *err)
{
    size_t counts[REACH_COUNT] = {0};
    for (size_t gene = 0; gene < mapping->sets->gene_count; gene++)
        counts[mapping->places[gene].reach]++;
    const size_t far = counts[REACH_FAR], judged = far + counts[REACH_CIS];
    return far < FEWEST_ASTRAY || far <= counts[REACH_OTHER_CHROMOSOME] ||
           (double)far <= most_astray * (double)judged ||
           fail(err, ERR_INVALID, "",
                "%s: is on another genome build than the genotypes: of %zu genes with eQTLs on "
                "their own chromosome, %zu are over 1 Mb from all of them",
                files.genes, judged, far);
}

static bool read_gene(void *context, const struct table *table, const struct row *row,
                      const size_t *columns, struct error *err)
{
    struct mapping *mapping = context;
    const struct lookup *lookup = mapping->lookup;
    const size_t gene = find_gene(mapping, column_text(table, row, columns[GENE]));
    const uint8_t chromosome = column_chromosome(table, row, columns[CHROMOSOME]);
    double start, end;
    if (gene == NAME_ABSENT || !chromosome)
        return true;
    if (!column_position(table, row, columns[START], &start, err) ||
        !column_position(table, row, columns[END], &end, err))
        return false;
    if (!(start <= end))
        return table_fail(table, row->line, columns[START], err,
                          "must be from 0 to the gene's end");
    start += columns[START] == columns[START_FROM_0];
    build_signs_add(&mapping->signs, NULL, chromosome, (uint32_t)end,
                    column_text(table, row, columns[BUILD]));
    widen(&mapping->places[gene], chromosome, start, end);
    const uint64_t first =
        locus_of(chromosome, (uint32_t)fmin(fmax(start - mapping->flank_bases, 0), UINT32_MAX));
    const uint64_t last =
        locus_of(chromosome, (uint32_t)fmin(end + mapping->flank_bases, UINT32_MAX));
    for (size_t at = lookup_from(lookup, first);
         at < lookup->cohort->variant_count && lookup->by_locus[at].locus <= last; at++)
        add_link(mapping, gene, lookup->by_locus[at].variant);
    mapping->rows_joined++;
    return true;
}

static bool read_eqtl(void *context, const struct table *table, const struct row *row,
                      const size_t *columns, struct error *err)
{
    struct mapping *mapping = context;
    const struct name_index *by_id = &mapping->lookup->by_id;
    const size_t gene = find_gene(mapping, column_text(table, row, columns[GENE]));
    const char *id = column_text(table, row, columns[SNP]);
    double fdr;
    if (!column_number(table, row, columns[FDR], &fdr, err))
        return false;
    if (gene == NAME_ABSENT || !id)
        return true;
    for (size_t v = name_index_find(by_id, id); v != NAME_ABSENT; v = name_index_next(by_id, v)) {
        mapping->rows_joined++;
        if (fdr >= eqtl_fdr)
            continue;
        add_link(mapping, gene, v);
        note_eqtl(&mapping->places[gene], &mapping->lookup->cohort->variants[v]);
    }
    return true;
}

static bool read_files(struct gene_map_files files, struct mapping *mapping,
                       struct build_witness *witness, struct error *err)
{
    if (!columns_read(files.genes, gene_kinds, COUNT_OF(gene_kinds), read_gene, mapping, err) ||
        !builds_agree(witness, &mapping->signs, err))
        return false;
    if (!mapping->rows_joined)
        return fail(err, ERR_INVALID, "",
                    "%s: none of its genes is in a pathway; both files must name genes alike",
                    files.genes);
    mapping->rows_joined = 0;
    if (files.eqtl &&
        !columns_read(files.eqtl, eqtl_kinds, COUNT_OF(eqtl_kinds), read_eqtl, mapping, err))
        return false;
    if (files.eqtl && !mapping->rows_joined)
        return fail(err, ERR_INVALID, "",
                    "%s: no row has both a SNP of the genotypes and a gene of a pathway",
                    files.eqtl);
    return check_reach(files, mapping, err) && buffer_check(&mapping->links, err);
}

static int compare_links(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static struct index_list *list_by_gene(const struct mapping *mapping, struct arena *arena,
                                       struct error *err)
{
    uint64_t *links = (uint64_t *)mapping->links.data;
    const size_t count = mapping->links.size / sizeof *links;
    struct index_list *lists;
    uint32_t *variants;
    if (!ARENA_NEW(arena, lists, mapping->sets->gene_count, err) ||
        !ARENA_NEW(arena, variants, count, err))
        return NULL;
    if (count)
        qsort(links, count, sizeof *links, compare_links);
    for (size_t i = 0; i < count; i++) {
        struct index_list *list = &lists[links[i] >> 32];
        if (i && links[i] == links[i - 1])
            continue;
        if (list->count++ == 0)
            list->items = variants;
        *variants++ = (uint32_t)links[i];
    }
    return lists;
}

struct index_list *gene_map_read(struct gene_map_files files, const struct gene_sets *sets,
                                 const struct lookup *lookup, const bool *wanted,
                                 struct build_witness *witness, struct arena *arena,
                                 struct error *err)
{
    struct mapping mapping = {sets, lookup, wanted, files.flank_bases, {files.genes}};
    struct index_list *lists = ARENA_NEW(arena, mapping.places, sets->gene_count, err) &&
                                       read_files(files, &mapping, witness, err)
                                   ? list_by_gene(&mapping, arena, err)
                                   : NULL;
    buffer_close(&mapping.links);
    return lists;
}

/* A cohort for the pathway trainer. docs/training-pathway.md lists the planted effects.
 *
 * Variants come in blocks of one frequency, within which linkage decays by a fixed factor, so the
 * GWAS results can be drawn with the same linkage and no second cohort. Each gene holds a block. */
#include "core/stats/random.h"
#include "core/train/pathway/learn.h"
#include "core/train/simulation.h"

#include <math.h>

enum { BLOCK = 5, VARIANTS_PER_GENE = 15, AUTOSOMES = 22, SPACING_BASES = 8000 };
enum { FEWEST_PATHWAYS = 30, SMALLEST_PATHWAY = 6, LARGEST_PATHWAY = 160 };
enum { MODULE_GENES = 80, PLANTED_ONE_IN = 12, FIRST_RS = 900000001, STUDY_PEOPLE = 40000 };

/* Out of 256: how often a haplotype forgets its neighbour, and a call is missing. */
enum { RECOMBINING = 96, UNCALLED = 1 };

enum stream { STREAM_SITES, STREAM_PATHWAYS, STREAM_CALLS, STREAM_PEOPLE, STREAM_GWAS };

struct site {
    const char *alleles; /* the counted one first */
    double frequency;
    double effects[SET_COUNT]; /* per copy, on each set's burden, whose variance is 1 */
};

struct world {
    const struct simulation *simulation;
    size_t variants, genes, people; /* the last of the people are the test cohort */
    struct site *sites;
    double (*burdens)[SET_COUNT]; /* by person */
    struct arena arena;
    struct buffer out;
    struct error *err;
};

static bool save(struct world *world, const char *name)
{
    return world->simulation->save(world->simulation, name, &world->out, world->err);
}

static size_t per_chromosome(const struct world *world)
{
    return (world->genes + AUTOSOMES - 1) / AUTOSOMES * VARIANTS_PER_GENE;
}

static size_t chromosome_of(const struct world *world, size_t v)
{
    return 1 + v / per_chromosome(world);
}

static size_t position_of(const struct world *world, size_t v)
{
    return (1 + v % per_chromosome(world)) * SPACING_BASES;
}

/* In the middle of the gene's own block or, for every fifth gene, of the next, as its eQTL. */
static size_t acting_variant(size_t gene)
{
    return gene * VARIANTS_PER_GENE + BLOCK / 2 + (gene % 5 ? 0 : BLOCK);
}

static bool save_variants(struct world *world)
{
    static const char *const pairs[] = {"AG", "GA", "CT", "TC", "AC", "CA", "GT", "TG"};
    struct random random = random_stream(world->simulation->seed, STREAM_SITES);
    for (size_t v = 0; v < world->variants; v++) {
        struct site *site = &world->sites[v];
        site->alleles = pairs[random_below(&random, COUNT_OF(pairs))];
        site->frequency = v % BLOCK ? site[-1].frequency : 0.03 + 0.47 * random_uniform(&random);
        buffer_print(&world->out, "%zu\trs%zu\t0\t%zu\t%c\t%c\n", chromosome_of(world, v),
                     FIRST_RS + v, position_of(world, v), site->alleles[0], site->alleles[1]);
    }
    return save(world, "cohort.bim");
}

static bool save_genes(struct world *world)
{
    buffer_text(&world->out, "gene\tchromosome\tstart\tend\n");
    for (size_t gene = 0, v = 0; gene < world->genes; gene++, v += VARIANTS_PER_GENE)
        buffer_print(&world->out, "GENE%zu\t%zu\t%zu\t%zu\n", gene + 1, chromosome_of(world, v),
                     position_of(world, v) - 100, position_of(world, v + BLOCK - 1) + 100);
    if (!save(world, "genes.tsv"))
        return false;
    buffer_text(&world->out, "snp\tgene\n");
    for (size_t gene = 0; gene < world->genes; gene += 5)
        buffer_print(&world->out, "rs%zu\tGENE%zu\n", FIRST_RS + acting_variant(gene), gene + 1);
    return save(world, "eqtl.tsv");
}

static void scale_effects(struct world *world, size_t set)
{
    double variance = 0;
    for (const struct site *site = world->sites; site < world->sites + world->variants; site++)
        variance +=
            2 * site->frequency * (1 - site->frequency) * site->effects[set] * site->effects[set];
    for (size_t v = 0; v < world->variants; v++)
        world->sites[v].effects[set] /= sqrt(variance);
}

/* As many pathways for each variant as the paper had. Like curated sets, those of one process
 * overlap: each planted one takes half of its genes from its set's module. */
static bool save_pathways(struct world *world)
{
    struct random random = random_stream(world->simulation->seed, STREAM_PATHWAYS);
    const size_t count = (size_t)fmax(FEWEST_PATHWAYS, (double)world->variants * 4700 / 300000);
    const size_t spread = (size_t)fmin(LARGEST_PATHWAY, (double)world->genes / 16);
    size_t modules[SET_COUNT][MODULE_GENES];
    for (size_t set = 0; set < SET_COUNT; set++) {
        for (size_t i = 0; i < MODULE_GENES; i++) {
            modules[set][i] = random_below(&random, world->genes);
            world->sites[acting_variant(modules[set][i])].effects[set] = i % 2 ? 1 : -1;
        }
        scale_effects(world, set);
    }
    for (size_t pathway = 0; pathway < count; pathway++) {
        const size_t set = pathway % PLANTED_ONE_IN;
        const bool planted = set < SET_COUNT;
        buffer_print(&world->out, "%s_%zu\tsynthetic", planted ? set_names[set] : "unrelated",
                     pathway + 1);
        for (size_t left = SMALLEST_PATHWAY + random_below(&random, spread); left > 0; left--) {
            const size_t gene = planted && left % 2
                                    ? modules[set][random_below(&random, MODULE_GENES)]
                                    : random_below(&random, world->genes);
            buffer_print(&world->out, "\tGENE%zu", gene + 1);
        }
        buffer_byte(&world->out, '\n');
    }
    return save(world, "pathways.gmt");
}

static void draw_calls(struct world *world, size_t v, uint8_t *haplotypes, struct random *random,
                       uint8_t *row)
{
    static const uint8_t codes[] = {3, 2, 2, 0}; /* PLINK's, by which haplotypes have the allele */
    const struct site *site = &world->sites[v];
    const uint16_t limit = (uint16_t)(site->frequency * UINT16_MAX);
    const unsigned forgetting = v % BLOCK ? RECOMBINING : 256;
    for (size_t i = 0; i < world->people; i++) {
        const uint64_t bits = random_bits(random);
        const unsigned fresh = ((uint16_t)bits < limit) + 2U * ((uint16_t)(bits >> 16) < limit);
        const unsigned redrawn =
            ((uint8_t)(bits >> 32) < forgetting) + 2U * ((uint8_t)(bits >> 40) < forgetting);
        haplotypes[i] = (uint8_t)((fresh & redrawn) | (haplotypes[i] & ~redrawn));
        const unsigned code = (uint8_t)(bits >> 48) < UNCALLED ? 1 : codes[haplotypes[i]];
        row[i / 4] |= (uint8_t)(code << 2 * (i % 4));
    }
    for (size_t set = 0; set < SET_COUNT; set++)
        for (size_t i = 0; site->effects[set] != 0 && i < world->people; i++)
            world->burdens[i][set] +=
                site->effects[set] * (__builtin_popcount(haplotypes[i]) - 2 * site->frequency);
}

static bool save_calls(struct world *world)
{
    struct random random = random_stream(world->simulation->seed, STREAM_CALLS);
    const size_t row_bytes = (world->people + 3) / 4;
    uint8_t *haplotypes;
    buffer_append(&world->out, "\x6c\x1b\x01", 3);
    uint8_t *rows = (uint8_t *)buffer_reserve(&world->out, world->variants * row_bytes);
    if (!rows || !ARENA_NEW(&world->arena, haplotypes, world->people, world->err))
        return fail_memory(world->err);
    memset(rows, 0, world->variants * row_bytes);
    for (size_t v = 0; v < world->variants; v++)
        draw_calls(world, v, haplotypes, &random, rows + v * row_bytes);
    world->out.size += world->variants * row_bytes;
    if (!save(world, "cohort.bed"))
        return false;
    for (size_t i = 1; i <= world->people; i++)
        buffer_print(&world->out, "P%06zu P%06zu 0 0 0 -9\n", i, i);
    return save(world, "cohort.fam");
}

static void add_person(struct world *world, size_t i, struct random *random)
{
    const double age = round(fmin(fmax(64 + 8 * random_normal(random), 35), 90));
    const bool female = random_uniform(random) < 0.35;
    const double pack_years =
        random_uniform(random) < 0.2 ? 0 : round(1 + 70 * random_uniform(random));
    const double *burdens = world->burdens[i];
    const double shared = 0.02 * (age - 64) + 0.01 * (pack_years - 30);
    const double exposure = 0.2 + 0.03 * pack_years;
    double chances[SUBTYPE_COUNT] = {
        shared + 0.3 * female +
            exposure * (0.5 * burdens[SET_OVERALL] + burdens[SET_ADENOCARCINOMA]),
        shared - 0.5 * female + exposure * (0.5 * burdens[SET_OVERALL] + burdens[SET_SQUAMOUS]),
        shared + exposure * 0.5 * burdens[SET_OVERALL],
    };
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        chances[k] = (world->simulation->no_effects ? 0 : chances[k]) - (k ? 1.4 : 1.1);
    subtype_probabilities(&(struct matrix){chances, 1, SUBTYPE_COUNT});
    size_t k = 0;
    for (double left = random_uniform(random); k < SUBTYPE_COUNT && left > chances[k]; k++)
        left -= chances[k];
    buffer_print(&world->out, "P%06zu,%g,%s,%g,%s\n", i + 1, age, female ? "female" : "male",
                 pack_years, disease_names[(k + 1) % DISEASE_COUNT]);
}

static bool save_people(struct world *world, const char *name, size_t first, size_t end)
{
    struct random random = random_stream(world->simulation->seed + first, STREAM_PEOPLE);
    buffer_text(&world->out, "sample,age,sex,pack_years,diagnosis\n");
    for (size_t i = first; i < end; i++)
        add_person(world, i, &random);
    return save(world, name);
}

/* `shares` says how much of each set's burden the study's cases carry. */
static bool save_gwas(struct world *world, const char *name, size_t study,
                      const double shares[SET_COUNT])
{
    struct random random = random_stream(world->simulation->seed, STREAM_GWAS + study);
    const double linkage = 1 - RECOMBINING / 256.0;
    double noise = 0;
    buffer_text(&world->out, "snp\teffect_allele\tother_allele\tbeta\tse\n");
    for (size_t v = 0; v < world->variants; v++) {
        const struct site *site = &world->sites[v], *acting = site - v % BLOCK + BLOCK / 2;
        const double kept = v % BLOCK ? linkage : 0;
        const double error = 1 / sqrt(STUDY_PEOPLE * site->frequency * (1 - site->frequency) / 2);
        noise = kept * noise + sqrt(1 - kept * kept) * random_normal(&random);
        double beta = error * noise;
        for (size_t set = 0; set < SET_COUNT; set++)
            beta +=
                shares[set] * acting->effects[set] * pow(linkage, fabs((double)(site - acting)));
        /* Studies differ in which allele they count. */
        const size_t counted = random_below(&random, 2);
        buffer_print(&world->out, "rs%zu\t%c\t%c\t%.4f\t%.4f\n", FIRST_RS + v,
                     site->alleles[counted], site->alleles[1 - counted], counted ? -beta : beta,
                     error);
    }
    return save(world, name);
}

bool simulate_pathway(const struct simulation *simulation, struct error *err)
{
    static const double overall[] = {0.25, 0.1, 0.1}, adenocarcinoma[] = {0.25, 0.5, 0},
                        squamous[] = {0.25, 0, 0.5};
    const size_t genes = simulation->features / VARIANTS_PER_GENE, training = simulation->people;
    struct world world = {simulation,
                          genes * VARIANTS_PER_GENE,
                          genes,
                          training + training * 1386 / 3786,
                          .arena.budget = ARENA_UNLIMITED,
                          .err = err};
    const bool saved = ARENA_NEW(&world.arena, world.sites, world.variants, err) &&
                       ARENA_NEW(&world.arena, world.burdens, world.people, err) &&
                       save_variants(&world) && save_genes(&world) && save_pathways(&world) &&
                       save_calls(&world) && save_people(&world, "training.csv", 0, training) &&
                       save_people(&world, "test.csv", training, world.people) &&
                       save_gwas(&world, "overall-1.tsv", 0, overall) &&
                       save_gwas(&world, "overall-2.tsv", 1, overall) &&
                       save_gwas(&world, "adenocarcinoma.tsv", 2, adenocarcinoma) &&
                       save_gwas(&world, "squamous.tsv", 3, squamous);
    arena_close(&world.arena);
    buffer_close(&world.out);
    return saved;
}

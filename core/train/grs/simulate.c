/* A panel of candidate SNPs in linked blocks. docs/training-grs.md lists what is planted. */
#include "core/stats/fit.h"
#include "core/stats/random.h"
#include "core/train/simulation.h"

#include <math.h>

enum { VARIANTS = 42, BLOCK = 3, POORLY_CALLED = 39, RARE = 40, DISTORTED = 41, UNCALLED = 3 };

/* The first variant of each of the first blocks acts. Below 1, the reference allele is the risk. */
static const double odds_ratios[] = {1.5, 1 / 1.45, 1.4, 1.6, 1 / 1.4};

static double frequency_of(size_t variant)
{
    const size_t step = variant / BLOCK % 7;
    return variant == RARE ? 0.02 : 0.2 + 0.05 * (double)step;
}

struct person {
    uint8_t copies[VARIANTS];
    bool family_history, glioma;
};

static struct person draw_person(const struct simulation *simulation, size_t number)
{
    struct random random = random_stream(simulation->seed, number);
    struct person person = {.family_history = random_uniform(&random) < 0.16};
    double effect = 0.5 * person.family_history;
    bool alleles[2] = {false};
    for (size_t v = 0; v < VARIANTS; v++) {
        const bool linked = v % BLOCK && v < POORLY_CALLED;
        for (size_t h = 0; h < 2; h++)
            if (!linked || random_uniform(&random) < 0.15)
                alleles[h] = random_uniform(&random) < frequency_of(v);
        const int copies = alleles[0] + alleles[v != DISTORTED];
        if (v % BLOCK == 0 && v / BLOCK < COUNT_OF(odds_ratios))
            effect += log(odds_ratios[v / BLOCK]) * (copies - 2 * frequency_of(v));
        const bool called = random_uniform(&random) >= (v == POORLY_CALLED ? 0.2 : 0.003);
        person.copies[v] = called ? (uint8_t)copies : UNCALLED;
    }
    person.glioma = random_uniform(&random) < fit_expit(simulation->no_effects ? 0 : effect - 0.1);
    return person;
}

static void write_genotypes(const struct person *people, size_t count, struct buffer *out)
{
    static const char *const calls[] = {"\t0/0", "\t0/1", "\t1/1", "\t./."};
    buffer_text(out, "##fileformat=VCFv4.2\n##reference=GRCh38\n##contig=<ID=1>\n"
                     "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n"
                     "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT");
    for (size_t i = 0; i < count; i++)
        buffer_print(out, "\tP%06zu", i + 1);
    for (size_t v = 0; v < VARIANTS; v++) {
        buffer_print(out, "\n1\t%zu\tsnp%zu\t%s\t.\tPASS\t.\tGT",
                     1000000 * (v / BLOCK + 1) + 1000 * (v % BLOCK), v + 1,
                     v % 2 ? "C\tT" : "A\tG");
        for (size_t i = 0; i < count; i++)
            buffer_text(out, calls[people[i].copies[v]]);
    }
    buffer_byte(out, '\n');
}

static void add_phenotypes(const struct simulation *simulation, size_t number, struct buffer *out)
{
    const struct person person = draw_person(simulation, number);
    buffer_print(out, "P%06zu,%s,%d\n", number, person.family_history ? "yes" : "no",
                 person.glioma);
}

bool simulate_grs(const struct simulation *simulation, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct buffer out = {0};
    struct person *people;
    if (!ARENA_NEW(&arena, people, simulation->people, err))
        return false;
    for (size_t i = 0; i < simulation->people; i++)
        people[i] = draw_person(simulation, i + 1);
    write_genotypes(people, simulation->people, &out);
    const bool saved =
        simulation->save(simulation, "cohort.vcf", &out, err) &&
        simulation_save_table(simulation, "subject,family_history,glioma\n", add_phenotypes, err);
    buffer_close(&out);
    arena_close(&arena);
    return saved;
}

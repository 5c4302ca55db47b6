/* A study for the prognostic trainer. docs/training-prognostic.md lists the planted effects. */
#include "core/stats/random.h"
#include "core/train/prognostic/study.h"
#include "core/train/simulation.h"

#include <math.h>

enum { BATCHES = 3, PROBES_PER_GENE = 2, PROGNOSTIC_GENES = 6, EVERY_NTH_IN_TUMOURS = 10 };

struct specimen {
    enum tissue tissue;
    double levels[PROGNOSTIC_GENES]; /* from their means */
};

struct world {
    const struct simulation *simulation;
    struct specimen *specimens;
    size_t count;
    struct buffer out;
};

/* The first half shorten survival, and the rest lengthen it. */
static double direction_of(size_t gene)
{
    return gene < PROGNOSTIC_GENES / 2 ? 1 : -1;
}

static void add_patient(struct world *world, const struct specimen *specimen, struct random *random)
{
    static const char *const stages[] = {"IA", "IB", "IIA", "IIB", "IIIA"};
    static const double codes[] = {0, 1, 1, 1, 3};
    const double age = round(fmin(fmax(65 + 9 * random_normal(random), 35), 90));
    const size_t stage = random_below(random, COUNT_OF(stages));
    double effect = 0.03 * (age - 65) + 0.3 * (codes[stage] - 1);
    for (size_t gene = 0; gene < PROGNOSTIC_GENES; gene++)
        effect += 0.45 * direction_of(gene) * specimen->levels[gene];
    const double hazard = exp(world->simulation->no_effects ? 0 : effect);
    const double death = -55 * log(random_uniform(random)) / hazard;
    const double relapse = fmin(death, -110 * log(random_uniform(random)) / hazard);
    const double leaving = 36 + 120 * random_uniform(random);
    buffer_print(&world->out, "%g,%s,%.1f,%d,%.1f,%d\n", age, stages[stage],
                 fmin(death, leaving) + 0.1, death <= leaving, fmin(relapse, leaving) + 0.1,
                 relapse <= leaving);
}

static void add_samples(struct world *world)
{
    static const char *const tissues[] = {"tumour", "normal", "healthy"};
    const size_t tumours = world->simulation->people;
    struct random random = random_stream(world->simulation->seed, 0);
    buffer_text(&world->out, "sample,batch,tissue,age,stage,months,died,free_months,relapsed\n");
    for (size_t i = 0; i < world->count; i++) {
        struct specimen *specimen = &world->specimens[i];
        specimen->tissue = i < tumours ? TISSUE_TUMOUR : i % 4 ? TISSUE_NORMAL : TISSUE_HEALTHY;
        for (size_t gene = 0; gene < PROGNOSTIC_GENES; gene++)
            specimen->levels[gene] = random_normal(&random);
        buffer_print(&world->out, "S%06zu,site%zu,%s,", i + 1, 1 + i % BATCHES,
                     tissues[specimen->tissue]);
        if (i < tumours)
            add_patient(world, specimen, &random);
        else
            buffer_text(&world->out, ",,,,,\n");
    }
}

static void add_probe(struct world *world, size_t probe)
{
    const size_t gene = probe / PROBES_PER_GENE;
    const bool prognostic = gene < PROGNOSTIC_GENES;
    struct random random = random_stream(world->simulation->seed, 1 + probe);
    const double mean = 7 + 3 * random_uniform(&random);
    const double in_tumours =
        prognostic || gene % EVERY_NTH_IN_TUMOURS == 0 ? 1.5 * direction_of(gene) : 0;
    const double noise =
        prognostic ? 0.2 + 0.6 * (double)(probe % PROBES_PER_GENE) : 0.4 + random_uniform(&random);
    struct combat_line distortions[BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++)
        distortions[batch] = (struct combat_line){(double)batch + 0.7 * random_normal(&random),
                                                  0.7 + 0.6 * random_uniform(&random)};
    buffer_print(&world->out, "probe%zu", probe + 1);
    for (size_t i = 0; i < world->count; i++) {
        const struct specimen *specimen = &world->specimens[i];
        const double level = (prognostic ? specimen->levels[gene] : 0) +
                             noise * random_normal(&random) +
                             (specimen->tissue == TISSUE_TUMOUR ? 0 : -in_tumours);
        buffer_byte(&world->out, ',');
        buffer_number(&world->out,
                      round(1000 * (mean + combat_adjust(distortions[i % BATCHES], level))) / 1000);
    }
    buffer_byte(&world->out, '\n');
}

static void add_expression(struct world *world)
{
    buffer_text(&world->out, "probe");
    for (size_t i = 0; i < world->count; i++)
        buffer_print(&world->out, ",S%06zu", i + 1);
    buffer_byte(&world->out, '\n');
    for (size_t probe = 0; probe < world->simulation->features; probe++)
        add_probe(world, probe);
}

static void add_genes(struct world *world)
{
    buffer_text(&world->out, "probe,gene\n");
    for (size_t probe = 0; probe < world->simulation->features; probe++)
        buffer_print(&world->out, "probe%zu,GENE%zu\n", probe + 1, 1 + probe / PROBES_PER_GENE);
}

bool simulate_prognostic(const struct simulation *simulation, struct error *err)
{
    static const struct {
        const char *name;
        void (*add)(struct world *);
    } files[] = {{"samples.csv", add_samples},
                 {"expression.csv", add_expression},
                 {"probes.csv", add_genes}};
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct world world = {simulation, .count = simulation->people + simulation->people / 4};
    bool saved = ARENA_NEW(&arena, world.specimens, world.count, err);
    for (size_t i = 0; saved && i < COUNT_OF(files); i++) {
        files[i].add(&world);
        saved = simulation->save(simulation, files[i].name, &world.out, err);
    }
    buffer_close(&world.out);
    arena_close(&arena);
    return saved;
}

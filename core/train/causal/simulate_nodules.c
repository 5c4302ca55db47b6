/* A nodule table with about as many columns as Raghu's. docs/training-causal.md draws its graph. */
#include "core/stats/fit.h"
#include "core/stats/random.h"
#include "core/train/simulation.h"

#include <math.h>

enum { TEXTURES = 12 };

static double normal(struct random *random, double mean, double deviation)
{
    return mean + deviation * random_normal(random);
}

static bool happens(struct random *random, double log_odds)
{
    return random_uniform(random) < fit_expit(log_odds);
}

static const char *yes_or_no(bool truth)
{
    return truth ? "yes" : "no";
}

/* Emphysema and bronchitis share a cause that the table lacks. */
static void add_history(struct random *random, struct buffer *out)
{
    const bool male = happens(random, 0.3), asbestos = happens(random, male ? -0.5 : -2.5);
    const double age = round(55 + 22 * random_uniform(random));
    const double education = 1 + (double)random_below(random, 6), airways = random_normal(random);
    const double pack_years = fmax(round(normal(random, 70 + 16 * male - 6 * education, 14)), 5);
    const bool emphysema = happens(random, 2 * airways + 0.07 * (pack_years - 60));
    const bool bronchitis = happens(random, 2 * airways + 2 * asbestos - 1.2);
    const double bmi = fmin(fmax(normal(random, 27, 4), 15), 50);
    buffer_print(out, "%g,%s,%g,%g,%.1f,%s,%s,%s,%s,", age, male ? "male" : "female", education,
                 pack_years, bmi, yes_or_no(asbestos), yes_or_no(emphysema), yes_or_no(bronchitis),
                 yes_or_no(happens(random, -1.4)));
}

/* Returns the vessel count. The textures are three chains, which tell nothing more of cancer. */
static double add_scan(struct random *random, struct buffer *out)
{
    static const char *const types[] = {"solid", "part_solid", "non_solid"};
    static const char *const lobes[] = {"upper", "middle", "lower"};
    const double diameter = fmin(exp(normal(random, 2.45, 0.3)), 40);
    const double irregularity = normal(random, 0.5, 0.1);
    const double vessels =
        fmax(round(normal(random, 0.7 * diameter + 26 * irregularity - 12, 2.5)), 0);
    const size_t type = happens(random, 0.4) ? 0 : 1 + random_below(random, 2);
    const double density = normal(random, -200 * (double)type, 160);
    const bool spiculated = happens(random, 16 * (irregularity - 0.55));
    const char *lobe = lobes[random_below(random, COUNT_OF(lobes))];
    buffer_print(out, "%.1f,%.3f,%g,%s,%.0f,%s,%s,", diameter, irregularity, vessels, types[type],
                 density, yes_or_no(spiculated), lobe);
    const double heads[] = {(diameter - 12) / 4, (density + 120) / 220, 0};
    double texture = 0;
    for (size_t i = 0; i < TEXTURES; i++) {
        texture = normal(random, 0.65 * (i % 4 ? texture : heads[i / 4]), 0.75);
        buffer_print(out, "%.2f,", texture);
    }
    return vessels;
}

static void add_person(const struct simulation *simulation, size_t number, struct buffer *out)
{
    struct random random = random_stream(simulation->seed, number);
    buffer_print(out, "P%06zu,", number);
    add_history(&random, out);
    const double vessels = add_scan(&random, out);
    const double years_quit = happens(&random, 0) ? 1 + (double)random_below(&random, 14) : 0;
    const double effect = simulation->no_effects ? 0 : 1;
    const bool cancer = happens(&random, effect * (0.4 * (vessels - 7.5) - 0.25 * years_quit));
    const double nodules = fmax(round(normal(&random, 8 - 3 * effect * cancer, 2.7)), 1);
    buffer_print(out, "%g,%g,%d\n", years_quit, nodules, cancer);
}

bool simulate_nodules(const struct simulation *simulation, struct error *err)
{
    return simulation_save_table(
        simulation,
        "subject,age,sex,education,pack_years,bmi,asbestos,emphysema,bronchitis,family_history,"
        "nodule_diameter_mm,irregularity,vessel_count,nodule_type,density_hu,spiculation,lobe,"
        "texture_1,texture_2,texture_3,texture_4,texture_5,texture_6,texture_7,texture_8,"
        "texture_9,texture_10,texture_11,texture_12,years_quit,nodule_count,cancer\n",
        add_person, err);
}

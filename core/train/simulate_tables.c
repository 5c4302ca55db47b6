/* Cohorts for the trainers that read one table. docs/training.md lists the planted effects. */
#include "core/stats/fit.h"
#include "core/stats/random.h"
#include "core/train/simulation.h"

#include <math.h>

static double bounded_normal(struct random *random, double mean, double deviation, double low,
                             double high)
{
    return fmin(fmax(mean + deviation * random_normal(random), low), high);
}

static void add_screened_person(const struct simulation *simulation, size_t number,
                                struct buffer *out)
{
    static const char *const settings[] = {"rural", "town", "city"};
    struct random random = random_stream(simulation->seed, number);
    const double age = round(bounded_normal(&random, 60, 9, 35, 90));
    const bool male = random_uniform(&random) < 0.5, smoker = random_uniform(&random) < 0.55;
    const double pack_years = smoker ? round(bounded_normal(&random, 30, 15, 1, 120)) : 0;
    const bool lung_disease = random_uniform(&random) < 0.12;
    const double height = round(bounded_normal(&random, 163 + 12 * male, 7, 140, 210));
    const size_t setting = random_below(&random, COUNT_OF(settings));
    const double effect = 0.04 * (age - 60) + 0.45 * male + 0.035 * pack_years +
                          1.2 * lung_disease + 0.5 * (setting == 2);
    const bool cancer =
        random_uniform(&random) < fit_expit(simulation->no_effects ? -0.5 : effect - 1.7);
    buffer_print(out, "P%06zu,%g,%s,%g,%s,%g,%s,%d\n", number, age, male ? "male" : "female",
                 pack_years, lung_disease ? "yes" : "no", height, settings[setting], cancer);
}

static void add_followed_patient(const struct simulation *simulation, size_t number,
                                 struct buffer *out)
{
    static const char *const stages[] = {"IA", "IB", "IIA", "IIB", "IIIA"};
    struct random random = random_stream(simulation->seed, number);
    const double age = round(bounded_normal(&random, 65, 9, 35, 90));
    const bool male = random_uniform(&random) < 0.5;
    const size_t stage = random_below(&random, COUNT_OF(stages));
    const double marker = round(100 * (8 + random_normal(&random))) / 100;
    const double effect = 0.03 * (age - 65) + 0.3 * ((double)stage - 2) + 0.5 * (marker - 8);
    const double hazard = exp(simulation->no_effects ? 0 : effect);
    const double death = 80 * pow(-log(random_uniform(&random)) / hazard, 1 / 1.2);
    const double leaving = 12 + 120 * random_uniform(&random);
    buffer_print(out, "P%06zu,%g,%s,%s,%g,%.1f,%d\n", number, age, male ? "male" : "female",
                 stages[stage], marker, fmin(death, leaving) + 0.1, death <= leaving);
}

bool simulation_save_table(const struct simulation *simulation, const char *header,
                           void (*add)(const struct simulation *, size_t, struct buffer *),
                           struct error *err)
{
    struct buffer out = {0};
    buffer_text(&out, header);
    for (size_t number = 1; number <= simulation->people; number++)
        add(simulation, number, &out);
    const bool saved = simulation->save(simulation, "cohort.csv", &out, err);
    buffer_close(&out);
    return saved;
}

bool simulate_logistic(const struct simulation *simulation, struct error *err)
{
    return simulation_save_table(
        simulation, "subject,age,sex,pack_years,lung_disease,height_cm,setting,cancer\n",
        add_screened_person, err);
}

bool simulate_cox(const struct simulation *simulation, struct error *err)
{
    return simulation_save_table(simulation, "subject,age,sex,stage,marker,months,died\n",
                                 add_followed_patient, err);
}

#include "core/train/simulation.h"
#include "server/cli/commands.h"
#include "server/program/files.h"
#include "server/program/options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIN_PEOPLE = 20, MIN_FEATURES = 300 };

/* People times features, since each file is made in memory. */
static const double most_cells = 4e9;

static const struct cohort_row {
    const char *name;
    simulator *simulate;
    int64_t usual_people, most_people;
    const char *training; /* the words after "oncorisk train" that train on it, in its folder */
    int64_t usual_features, most_features; /* 0 if the columns are fixed */
} cohorts[] = {
    {"logistic", simulate_logistic, 1200, 10000000,
     "logistic cohort.csv --outcome cancer --predictors "
     "age,sex,pack_years,lung_disease,height_cm,setting --select 0.05"},
    {"cox", simulate_cox, 800, 10000000,
     "cox cohort.csv --outcome died --time months --predictors age,sex,stage,marker"},
    {"refit", simulate_nodules, 600, 1000000, "refit lccm cohort.csv --outcome cancer"},
    {"grs", simulate_grs, 1900, 1000000,
     "grs cohort.vcf --phenotypes cohort.csv --outcome glioma --family-history family_history"},
    {"causal", simulate_nodules, 500, 1000000,
     "causal cohort.csv --outcome cancer --report report.html"},
    {"pathway", simulate_pathway, 3786, 1000000,
     "pathway cohort.bed --phenotypes training.csv --test-phenotypes test.csv --overall "
     "overall-1.tsv --overall overall-2.tsv --adenocarcinoma adenocarcinoma.tsv --squamous "
     "squamous.tsv --genes genes.tsv --eqtl eqtl.tsv --pathways pathways.gmt",
     24000, 3000000},
    {"prognostic", simulate_prognostic, 600, 5000,
     "prognostic expression.csv --probes probes.csv --samples samples.csv --outcome died --time "
     "months",
     2000, 60000},
};

/* Never over a file that is there, since a real cohort may well have the same name. */
static bool save(const struct simulation *simulation, const char *name, struct buffer *contents,
                 struct error *err)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", (const char *)simulation->destination, name);
    if (!buffer_check(contents, err))
        return false;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_errno(err, "create", path);
    const bool written = file_write_all(file, contents->data, contents->size, err);
    contents->size = 0;
    return (close(file) == 0 || fail_errno(err, "write to", path)) && written;
}

static const struct cohort_row *find_cohort(const char *name)
{
    struct buffer names = {0};
    for (const struct cohort_row *row = cohorts; row < cohorts + COUNT_OF(cohorts); row++)
        if (strcmp(row->name, name) == 0)
            return row;
    for (const struct cohort_row *row = cohorts; row < cohorts + COUNT_OF(cohorts); row++)
        buffer_print(&names, "%s%s", names.size ? ", " : "", row->name);
    usage_exit("oncorisk simulate", "TRAINER must be one of %s", buffer_string(&names));
}

bool command_simulate(int argc, char **argv, struct error *err)
{
    struct simulation simulation = {.save = save};
    int64_t seed = 1, people = 0, features = 0;
    const struct option_row options[] = {
        {"seed", OPTION_INTEGER, &seed, "N", "The same seed gives the same files"},
        {"people", OPTION_INTEGER, &people, "N", "How many; each cohort has a usual size"},
        {"features", OPTION_INTEGER, &features, "N",
         "Variants for pathway, or probes for prognostic"},
        {"no-effects", OPTION_FLAG, &simulation.no_effects, NULL,
         "Plant nothing, so that a trainer should find nothing"},
        {0},
    };
    const struct usage usage = {"oncorisk simulate",
                                "TRAINER FOLDER",
                                2,
                                2,
                                "Writes a synthetic cohort with planted effects for one of the "
                                "trainers, such as logistic,\n"
                                "and prints the command that trains on it in that folder.",
                                {options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    const struct cohort_row *cohort = find_cohort(operands.items[0]);
    const char *folder = operands.items[1];
    people = people ? people : cohort->usual_people;
    if (people < MIN_PEOPLE || people > cohort->most_people)
        usage_exit(usage.command, "--people must be from %d to %lld", MIN_PEOPLE,
                   (long long)cohort->most_people);
    if (features && !cohort->most_features)
        usage_exit(usage.command, "--features is not for %s", cohort->name);
    if (features && (features < MIN_FEATURES || features > cohort->most_features))
        usage_exit(usage.command, "--features must be from %d to %lld", MIN_FEATURES,
                   (long long)cohort->most_features);
    simulation.features = (size_t)(features ? features : cohort->usual_features);
    if ((double)people * (double)simulation.features > most_cells)
        usage_exit(usage.command, "--people times --features must be at most %.0f", most_cells);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return fail_errno(err, "create", folder);
    simulation.seed = (uint64_t)seed;
    simulation.people = (size_t)people;
    simulation.destination = folder;
    if (!cohort->simulate(&simulation, err))
        return false;
    printf("oncorisk train %s --synthetic -o model.json\n", cohort->training);
    return true;
}

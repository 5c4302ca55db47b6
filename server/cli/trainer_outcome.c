#include "server/cli/trainer_outcome.h"

#include "core/lists/mapping.h"
#include "core/table/csv_cell.h"
#include "server/program/files.h"

#include <math.h>

enum { MAX_BOOTSTRAPS = 100000 };

void outcome_options_open(struct outcome_options *options, unsigned sets)
{
    *options = (struct outcome_options){0};
    const struct {
        unsigned set; /* 0 for all */
        struct option_row row;
    } rows[] = {
        {0,
         {"outcome", OPTION_TEXT, &options->columns.outcome, "COLUMN", "Who had the outcome",
          true}},
        {0,
         {"case", OPTION_TEXT, &options->columns.case_value, "VALUE",
          "The value that marks it, if that is not plain"}},
        {OUTCOME_TIMED,
         {"time", OPTION_TEXT, &options->columns.time, "COLUMN",
          "Time to the event or to the end of follow-up", sets == OUTCOME_TIMED}},
        {OUTCOME_TIMED,
         {"time-unit", OPTION_TEXT, &options->columns.time_unit, "UNIT",
          "days, weeks, months or years, unless the heading says"}},
        {OUTCOME_TIMED,
         {"years", OPTION_TEXT, &options->years, "A,B,...",
          "When to give survival; by default 1,3,5 as follow-up allows"}},
        {OUTCOME_BINARY,
         {"prevalence", OPTION_NUMBER, &options->outputs.prevalence, "P",
          "The outcome's rate in the population, for case-control data"}},
        {OUTCOME_BINARY,
         {"representative", OPTION_FLAG, &options->outputs.representative, NULL,
          "The data are a sample of the population, so the output is a risk"}},
        {OUTCOME_BINARY,
         {"horizon", OPTION_NUMBER, &options->outputs.horizon_years, "YEARS",
          "The time within which that risk applies"}},
        {0,
         {"missing", OPTION_TEXT, &options->missing, "A,B,...",
          "More values that mean missing, such as 999"}},
        {0,
         {"decimal", OPTION_TEXT, &options->decimal, "point|comma",
          "The decimal mark, if the file leaves it in doubt"}},
        {0, {"cuts", OPTION_TEXT, &options->cuts, "A,B,...", "Where the bands part"}},
        {0,
         {"bands", OPTION_TEXT, &options->band_names, "A,B,...",
          "Their names; by default low, mid and high"}},
        {0,
         {"bootstrap", OPTION_INTEGER, &options->bootstraps, "N",
          "Also correct the AUC or C for overfitting, with N replicates"}},
        {0,
         {"predictions", OPTION_TEXT, &options->predictions, "FILE",
          "Write the trainer's prediction for each row here"}},
    };
    for (size_t i = 0, count = 0; i < COUNT_OF(rows); i++)
        if (!rows[i].set || rows[i].set & sets)
            options->options[count++] = rows[i].row;
}

static bool read_bands(struct outcome_options *options, struct trainer *trainer, struct error *err)
{
    struct band_plan *bands = &options->bands;
    size_t cuts, named;
    if (!trainer_rising(trainer, "--cuts", options->cuts, bands->cuts, COUNT_OF(bands->cuts), &cuts,
                        err))
        return false;
    const char *usual = options->finds_cuts ? NULL
                        : cuts == 1         ? "low,high"
                        : cuts == 2         ? "low,mid,high"
                                            : NULL;
    const char **names =
        trainer_split(trainer, options->band_names ? options->band_names : usual, &named, err);
    if (!names)
        return false;
    if (named == 1 || named > ARTEFACT_MAX_BANDS)
        return fail(err, ERR_INVALID, "", "--bands must name from 2 to %d bands",
                    ARTEFACT_MAX_BANDS);
    bands->count = cuts ? cuts + 1 : options->finds_cuts ? named : 0;
    if (named != bands->count && (named || !options->finds_cuts))
        return fail(err, ERR_INVALID, "", "--bands must name one more band than --cuts has cuts");
    memcpy(bands->names, names, named * sizeof *names);
    return true;
}

static bool check_plan(const struct output_plan *plan, struct error *err)
{
    if (plan->prevalence < 0 || plan->prevalence >= 1)
        return fail(err, ERR_INVALID, "",
                    "--prevalence must lie between 0 and 1: 49.7 per 100,000 is 0.000497");
    if (plan->prevalence && plan->representative)
        return fail(err, ERR_INVALID, "", "give --prevalence or --representative, not both");
    if (plan->horizon_years < 0 || (plan->year_count && plan->years[0] <= 0))
        return fail(err, ERR_INVALID, "", "a number of years must be above zero");
    if (plan->horizon_years && !plan->prevalence && !plan->representative)
        return fail(err, ERR_INVALID, "", "--horizon needs --prevalence or --representative");
    return true;
}

bool outcome_options_read(struct outcome_options *options, struct trainer *trainer,
                          struct error *err)
{
    struct output_plan *plan = &options->outputs;
    if (options->bootstraps > MAX_BOOTSTRAPS)
        return fail(err, ERR_INVALID, "", "--bootstrap must be at most %d", MAX_BOOTSTRAPS);
    trainer->training.bootstraps = (size_t)options->bootstraps;
    options->table.missing = trainer_split(trainer, options->missing, NULL, err);
    return options->table.missing &&
           trainer_will_write(trainer, "--predictions", options->predictions, err) &&
           mapping_decimal(options->decimal, &options->table.decimal, err) &&
           read_bands(options, trainer, err) &&
           trainer_rising(trainer, "--years", options->years, plan->years, COUNT_OF(plan->years),
                          &plan->year_count, err) &&
           check_plan(plan, err);
}

static void add_cell(struct buffer *text, double value)
{
    buffer_byte(text, ',');
    if (!isnan(value))
        buffer_number(text, value);
}

bool predictions_save(const struct outcome_options *options, const struct dataset *data,
                      const char *const *names, size_t count, const double *values,
                      const struct performance *performance, struct error *err)
{
    if (!options->predictions)
        return true;
    struct buffer text = {0};
    buffer_text(&text, data->samples ? "sample,outcome" : "line,outcome");
    for (size_t k = 0; k < count; k++)
        buffer_print(&text, ",%s", names[k]);
    buffer_text(&text, performance->held_out ? ",held_out_score\n" : "\n");
    for (size_t i = 0; i < data->rows; i++) {
        if (data->samples)
            csv_write_cell(&text, data->samples[i]);
        else
            buffer_number(&text, (double)data->lines[i]);
        add_cell(&text, data->events[i]);
        for (size_t k = 0; k < count; k++)
            add_cell(&text, values[i * count + k]);
        if (performance->held_out)
            add_cell(&text, performance->held_out[i]);
        buffer_byte(&text, '\n');
    }
    const char *whole = buffer_string(&text);
    const bool saved =
        buffer_check(&text, err) && file_write_private(options->predictions, whole, err);
    buffer_close(&text);
    return saved;
}

bool predictions_save_outputs(const struct outcome_options *options, struct trainer *trainer,
                              const struct dataset *data, const struct outputs *outputs,
                              const struct performance *performance, struct error *err)
{
    double *values;
    if (!options->predictions)
        return true;
    if (!ARENA_NEW(&trainer->arena, values, data->rows * outputs->count, err))
        return false;
    for (size_t i = 0; i < data->rows; i++)
        outputs_evaluate(outputs, performance->fitted[i], values + i * outputs->count);
    return predictions_save(options, data, outputs->names, outputs->count, values, performance,
                            err);
}

bool outcome_check_probability_cuts(const struct band_plan *bands, struct error *err)
{
    return !bands->count || (bands->cuts[0] > 0 && bands->cuts[bands->count - 2] < 1) ||
           fail(err, ERR_INVALID, "", "--cuts are probabilities, so they must lie between 0 and 1");
}

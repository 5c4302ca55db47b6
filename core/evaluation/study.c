#include "core/evaluation/study.h"

#include "core/base/number.h"
#include "core/base/text.h"
#include "core/table/outcome.h"

#include <math.h>

/* *index is 0 if nothing was typed, and otherwise counts from 1. */
static bool choose(const struct study *study, const char *option, const char *typed,
                   const char *const *names, const char *allowed, size_t *index, struct error *err)
{
    *index = 0;
    for (size_t i = 0; typed && names[i]; i++)
        if (text_matches(typed, strlen(typed), names[i]))
            *index = i + 1;
    return !typed || *index ||
           fail(err, ERR_INVALID, "", "%s%s must be %s", study->option_mark, option, allowed);
}

static bool read_choices(struct study *study, struct error *err)
{
    size_t design, type;
    if (!choose(study, "design", study->design, (const char *[]){"cohort", "case-control", NULL},
                "cohort or case-control", &design, err) ||
        !choose(study, "type", study->type, (const char *[]){"probability", "index", NULL},
                "probability or index", &type, err))
        return false;
    study->case_control = design == 2;
    study->declared_probability = type == 1;
    study->declared_index = type == 2;
    return true;
}

static bool read_cuts(struct study *study, struct error *err)
{
    study->cut_count = 0;
    for (const char *at = study->cuts; at;) {
        at += strspn(at, " ");
        const size_t length = strcspn(at, ", "), count = study->cut_count;
        double cut;
        if (count == STUDY_MAX_CUTS || !number_parse(at, length, &cut) ||
            (count && cut <= study->cut_values[count - 1]))
            return fail(
                err, ERR_INVALID, "",
                "%scuts must be up to %d rising numbers with commas between, as in 0.05,0.1",
                study->option_mark, STUDY_MAX_CUTS);
        study->cut_values[study->cut_count++] = cut;
        at += length + strspn(at + length, " ");
        at = *at ? at + (*at == ',') : NULL;
    }
    return true;
}

static double horizon_years(const struct model *model)
{
    return model ? model->outputs[model->primary].horizon_years : 0;
}

double study_horizon(double years, double units_a_year)
{
    const double horizon = years * units_a_year;
    return units_a_year > 365 && horizon >= 1 ? floor(horizon) : horizon;
}

/* A model's risk is of an event by its horizon, so that is where follow-up must be read. */
static bool settle_horizon(struct study *study, struct error *err)
{
    const char *mark = study->option_mark;
    const double years = horizon_years(study->score.model);
    if (!(study->horizon >= 0 && isfinite(study->horizon)))
        return fail(err, ERR_INVALID, "", "%shorizon must be a time above 0", mark);
    if (!study->time)
        return study->horizon == 0 ||
               fail(err, ERR_INVALID, "", "%shorizon needs follow-up times: give %stime", mark,
                    mark);
    if (study->case_control)
        return fail(err, ERR_INVALID, "",
                    "survival cannot be estimated from a case-control design: leave out %stime",
                    mark);
    const struct time_unit *unit = outcome_time_unit(study->time, study->time_unit);
    if (!unit && (study->time_unit || (years > 0 && study->horizon == 0)))
        return fail(err, ERR_INVALID, "",
                    "say what column %s counts, with %s days, weeks, months or years", study->time,
                    mark[0] ? "--time-unit" : "time_unit");
    study->time_unit = unit ? unit->name : NULL;
    study->units_a_year = unit ? unit->per_year : 0;
    if (study->horizon == 0)
        study->horizon = study_horizon(years, study->units_a_year);
    return true;
}

bool study_check(struct study *study, struct error *err)
{
    const char *mark = study->option_mark;
    if (!study->outcome)
        return fail(err, ERR_INVALID, "", "name the outcome's column with %soutcome", mark);
    if (study->type && study->score.model && !study->against.column)
        return fail(err, ERR_INVALID, "", "%stype is for a column: a model states its own", mark);
    if (study->predicted && (study->time || study->against.column || study->cuts || study->top ||
                             study->replicates || study->case_value))
        return fail(err, ERR_INVALID, "", "%spredicted compares classes, and takes only %sby", mark,
                    mark);
    if (study->replicates &&
        (study->replicates < STUDY_MIN_REPLICATES || study->replicates > STUDY_MAX_REPLICATES))
        return fail(err, ERR_INVALID, "", "%sbootstrap must be from %d to %d replicates", mark,
                    STUDY_MIN_REPLICATES, STUDY_MAX_REPLICATES);
    return read_choices(study, err) && read_cuts(study, err) && settle_horizon(study, err);
}

bool study_continues(const struct study *study, struct error *err)
{
    return !study->abandoned || !*study->abandoned ||
           fail(err, ERR_OVERLOADED, "", "no one is waiting for this evaluation");
}

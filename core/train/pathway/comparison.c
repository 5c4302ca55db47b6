#include "core/train/pathway/comparison.h"

#include "core/stats/kappa.h"
#include "core/stats/reclassification.h"

enum { FEWEST_RESAMPLINGS = 5 };

const char *const form_names[FORM_COUNT] = {"binomial", "multinomial"};

struct verdicts {
    double *score, *positive;
    uint8_t *class; /* cancer or not; in the multinomial form, the likeliest disease */
};

struct trial {
    const struct predictors *predictors;
    struct arena arena;
    size_t count, filled;
    uint8_t *disease, *is_case;
    struct verdicts verdicts[RUNG_COUNT][FORM_COUNT];
};

static bool trial_open(struct trial *trial, const struct predictors *predictors, size_t count,
                       struct error *err)
{
    struct arena *arena = &trial->arena;
    *trial = (struct trial){predictors, {.budget = ARENA_UNLIMITED}, count};
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        for (size_t form = 0; form < FORM_COUNT; form++) {
            struct verdicts *verdicts = &trial->verdicts[rung][form];
            if (!ARENA_NEW(arena, verdicts->score, count, err) ||
                !ARENA_NEW(arena, verdicts->positive, count, err) ||
                !ARENA_NEW(arena, verdicts->class, count, err))
                return false;
        }
    }
    return ARENA_NEW(arena, trial->disease, count, err) &&
           ARENA_NEW(arena, trial->is_case, count, err);
}

/* Scores become ranks among the people added together, since each fold has its own a, b and c. */
static bool add_verdicts(struct trial *trial, const struct prediction *prediction,
                         struct people people, const struct verdicts *verdicts, struct error *err)
{
    double *scores = verdicts->score + trial->filled;
    struct ranking ranking;
    for (size_t i = 0; i < people.count; i++) {
        const size_t row = people.rows[i];
        scores[i] = prediction->score[row];
        verdicts->positive[trial->filled + i] = prediction->positive[row];
        verdicts->class[trial->filled + i] =
            prediction->likeliest ? prediction->likeliest[row] : prediction->positive[row];
    }
    if (!ranking_make(scores, people.count, &ranking, &trial->arena, err))
        return false;
    for (size_t i = 0; i < people.count; i++)
        scores[i] = (ranking_midrank(&ranking, i) - 0.5) / (double)people.count;
    return true;
}

static bool add_people(struct trial *trial, const struct learnt *learnt, struct people people,
                       struct error *err)
{
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        for (size_t form = 0; form < FORM_COUNT; form++)
            if (!add_verdicts(trial, &learnt->rungs[rung].predictions[form], people,
                              &trial->verdicts[rung][form], err))
                return false;
    for (size_t i = 0; i < people.count; i++, trial->filled++) {
        trial->disease[trial->filled] = trial->predictors->disease[people.rows[i]];
        trial->is_case[trial->filled] = trial->predictors->is_case[people.rows[i]];
    }
    return true;
}

static struct rung_performance measure(const struct trial *trial, const struct verdicts *verdicts,
                                       enum form form, const struct roc *roc,
                                       const struct roc *reference)
{
    const double cut = 0.5;
    const struct risk_scale own = {verdicts->positive, &cut, 1};
    const struct risk_scale old = {trial->verdicts[RUNG_SNPS][FORM_BINOMIAL].positive, &cut, 1};
    return (struct rung_performance){
        roc_auc(roc),
        form == FORM_BINOMIAL
            ? kappa_of_classes(verdicts->class, trial->is_case, trial->count, 2)
            : kappa_of_classes(verdicts->class, trial->disease, trial->count, DISEASE_COUNT),
        roc_auc_difference(roc, reference),
        net_reclassification(own, old, trial->is_case, trial->count).total,
    };
}

static bool compare(struct trial *trial, struct comparison *comparison, struct error *err)
{
    struct roc rocs[RUNG_COUNT][FORM_COUNT];
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        for (size_t form = 0; form < FORM_COUNT; form++)
            if (!roc_make(trial->verdicts[rung][form].score, trial->is_case, trial->count,
                          &rocs[rung][form], &trial->arena, err))
                return false;
    const struct roc *reference = &rocs[RUNG_SNPS][FORM_BINOMIAL];
    *comparison = (struct comparison){trial->count, reference->cases};
    for (enum form form = 0; form < FORM_COUNT; form++) {
        for (size_t rung = 0; rung < RUNG_COUNT; rung++)
            comparison->rungs[rung][form] =
                measure(trial, &trial->verdicts[rung][form], form, &rocs[rung][form], reference);
        double cuts[DECILES];
        const size_t cut_count = ranking_cuts(&rocs[RUNG_SUBTYPES][form].ranking, DECILES, cuts);
        odds_groups(&rocs[RUNG_SUBTYPES][form], cuts, cut_count, comparison->deciles[form]);
        comparison->decile_counts[form] = cut_count + 1;
    }
    return true;
}

bool comparison_on_test(const struct predictors *predictors, const struct learnt *learnt,
                        struct comparison *comparison, struct error *err)
{
    const size_t count = predictors->clinical.rows - predictors->training_count;
    struct trial trial;
    size_t *rows;
    bool done =
        trial_open(&trial, predictors, count, err) && ARENA_NEW(&trial.arena, rows, count, err);
    for (size_t i = 0; done && i < count; i++)
        rows[i] = predictors->training_count + i;
    done = done && add_people(&trial, learnt, (struct people){rows, count}, err) &&
           compare(&trial, comparison, err);
    arena_close(&trial.arena);
    return done;
}

struct folding {
    struct ladder_settings inner;
    const struct training *training;
    struct people people;
    struct trial trial;
};

static bool learn_without_fold(void *context, struct resample *sample, struct error *err)
{
    struct folding *folding = context;
    struct split split;
    struct learnt learnt;
    if (!people_split(folding->people, sample, sample->scratch, &split, err))
        return false;
    const bool added =
        ladder_learn(&folding->inner, folding->trial.predictors,
                     (struct people){split.train, split.train_count}, &learnt, err) &&
        add_people(&folding->trial, &learnt, (struct people){split.test, split.test_count}, err);
    learnt_close(&learnt);
    training_progress(folding->training, "cross-validation", sample->fold + 1,
                      folding->training->folds);
    return added;
}

size_t comparison_resamplings(const struct ladder_settings *settings)
{
    if (settings->resamplings <= FEWEST_RESAMPLINGS)
        return settings->resamplings;
    return settings->resamplings / 10 > FEWEST_RESAMPLINGS ? settings->resamplings / 10
                                                           : FEWEST_RESAMPLINGS;
}

bool comparison_in_folds(const struct ladder_settings *settings,
                         const struct predictors *predictors, struct people people,
                         struct comparison *comparison, struct error *err)
{
    struct folding folding = {*settings, settings->training, people};
    struct training quiet = *settings->training;
    folding.inner.resamplings = comparison_resamplings(settings);
    folding.inner.training = &quiet;
    quiet.progress = NULL;
    /* One fold at a time: each spreads its own work over the threads. */
    const struct resampling plan = {RESAMPLE_FOLDS, .repeats = 1, .folds = quiet.folds,
                                    .seed = quiet.seed + 2, .threads = 1};
    const bool done =
        trial_open(&folding.trial, predictors, people.count, err) &&
        people_resample(predictors, people, plan, learn_without_fold, &folding, err) &&
        compare(&folding.trial, comparison, err);
    arena_close(&folding.trial.arena);
    return done;
}

static void write_performance(struct writer *writer, const struct comparison *comparison,
                              size_t rung, size_t form)
{
    const struct rung_performance *performance = &comparison->rungs[rung][form];
    write_object(writer, NULL);
    write_integer(writer, "model", (int64_t)rung + 1);
    write_text(writer, "form", form_names[form]);
    write_estimate(writer, "auc", performance->auc);
    if (rung != RUNG_SNPS || form != FORM_BINOMIAL) {
        write_estimate(writer, "auc_gain", performance->auc_gain);
        write_estimate(writer, "nri", performance->reclassification);
    }
    write_estimate(writer, "kappa", performance->kappa);
    write_object_end(writer);
}

void comparison_write(struct writer *writer, const struct comparison *comparison)
{
    write_integer(writer, "people", (int64_t)comparison->people);
    write_integer(writer, "cases", (int64_t)comparison->cases);
    write_array(writer, "models");
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        for (size_t form = 0; form < FORM_COUNT; form++)
            write_performance(writer, comparison, rung, form);
    write_array_end(writer);
    write_object(writer, "decile_odds_ratios");
    for (size_t form = 0; form < FORM_COUNT; form++) {
        const struct odds_group *deciles = comparison->deciles[form];
        write_array(writer, form_names[form]);
        for (size_t i = 0; i < comparison->decile_counts[form]; i++)
            write_estimate(writer, NULL, i ? odds_ratio(&deciles[i], deciles) : estimate_point(1));
        write_array_end(writer);
    }
    write_object_end(writer);
}

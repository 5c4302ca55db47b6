#include "core/train/pathway/pathway.h"

const char *const pathway_output_names[PATHWAY_OUTPUTS] = {"p_adenocarcinoma", "p_squamous",
                                                           "p_other", "score"};

/* The later fits pass over a column that is of no use, but these three are the user's to mend. */
static bool check_clinical(struct pathway_model *model, struct people people,
                           struct response diagnoses, struct error *err)
{
    const struct predictors *predictors = &model->assembly.predictors;
    const double *columns[CLINICAL_COUNT];
    struct fit fit;
    for (size_t j = 0; j < CLINICAL_COUNT; j++)
        columns[j] = matrix_column(&predictors->clinical, j);
    const struct fit_problem problem = {{people.count, CLINICAL_COUNT, columns, clinical_names},
                                        diagnoses};
    return fit_model(&problem, &model->study.arena, &fit, err);
}

static bool check_served(const struct pathway_model *model, struct error *err)
{
    const struct fit *fit = &pathway_served(model)->fits[FORM_MULTINOMIAL];
    if (fit->separated)
        return fail(err, ERR_INVALID, "",
                    "the pathway components separate the diagnoses perfectly: the GWAS must be of "
                    "other people than these, or --max-components lower");
    return fit->columns > CLINICAL_COUNT ||
           fail(err, ERR_INVALID, "",
                "no pathway differs between cases and controls at P below %g, so there is no "
                "pathway model",
                model->settings.filter_p);
}

/* Of all the fits that were made, only this one needs it. */
static bool find_covariance(struct pathway_model *model, struct people people,
                            struct response diagnoses, struct error *err)
{
    const struct learnt_rung *served = pathway_served(model);
    struct arena *arena = &model->study.arena;
    struct fit_problem problem = {.response = diagnoses,
                                  people.rows,
                                  people.count,
                                  .start = served->fits[FORM_MULTINOMIAL].coefficients,
                                  .lenient = true};
    struct fit fit;
    if (!rung_design(&model->assembly.predictors, &served->size, model->learnt.projections, 0,
                     arena, &problem.design, err) ||
        !fit_model(&problem, arena, &fit, err))
        return false;
    model->covariance = fit.covariance;
    return true;
}

static void note_doubts(struct training *training, const struct pathway_model *model)
{
    const struct comparison *held_out = model->on_test.people ? &model->on_test : &model->in_folds;
    if (model->assembly.absent_from_test)
        training_note(training,
                      "The test cohort lacks %zu of the variants, which count there as their mean.",
                      model->assembly.absent_from_test);
    if (held_out->people && held_out->rungs[RUNG_SUBTYPES][FORM_MULTINOMIAL].auc.value <=
                                held_out->rungs[RUNG_CLINICAL][FORM_MULTINOMIAL].auc.value)
        training_note(training,
                      "On held-out people, the pathways add nothing to age, sex and pack-years.");
}

static bool learn_and_compare(struct pathway_model *model, struct error *err)
{
    const struct ladder_settings *settings = &model->settings;
    const struct predictors *predictors = &model->assembly.predictors;
    size_t *rows;
    double *outcomes;
    if (!ARENA_NEW(&model->study.arena, rows, predictors->training_count, err) ||
        !ARENA_NEW(&model->study.arena, outcomes, predictors->clinical.rows, err))
        return false;
    for (size_t row = 0; row < predictors->training_count; row++) {
        rows[row] = row;
        outcomes[row] = predictors->disease[row];
    }
    const struct response diagnoses = {FIT_MULTINOMIAL, outcomes, .classes = DISEASE_COUNT};
    const struct people people = {rows, predictors->training_count};
    return check_clinical(model, people, diagnoses, err) &&
           ladder_learn(settings, predictors, people, &model->learnt, err) &&
           check_served(model, err) && find_covariance(model, people, diagnoses, err) &&
           (!model->study.test.subjects.count ||
            comparison_on_test(predictors, &model->learnt, &model->on_test, err)) &&
           (!settings->training->folds ||
            comparison_in_folds(settings, predictors, people, &model->in_folds, err));
}

bool pathway_train(struct training *training, const struct study_sources *sources,
                   struct pathway_model *model, struct error *err)
{
    model->settings.algebra = model->algebra = algebra_open(err);
    if (!model->algebra || !pathway_study_read(training, sources, &model->study, err))
        return false;
    training_progress(training, "selecting SNPs and summing pathways", 0, 1);
    if (!predictors_assemble(&model->study, model->settings.max_snps, training->threads,
                             &model->study.arena, &model->assembly, err) ||
        !learn_and_compare(model, err))
        return false;
    note_doubts(training, model);
    return true;
}

void pathway_close(struct pathway_model *model)
{
    learnt_close(&model->learnt);
    pathway_study_close(&model->study);
    algebra_close(model->algebra);
}

#include "core/train/pathway/study.h"

#include "core/stats/distributions.h"
#include "core/train/columns.h"

#include <math.h>

/* Enough that every split of every fold has some of each to learn from and to test on. */
enum { FEWEST_OF_A_DISEASE = 20, FEWEST_TO_TEST = 5 };

const char *const set_names[SET_COUNT] = {"overall", "adenocarcinoma", "squamous"};

static bool open_cohort(struct pathway_study *study, const char *path, struct study_cohort *cohort,
                        struct error *err)
{
    cohort->lookup = study->training.lookup;
    return !path || (((cohort->owned = cohort_open(path, study->sources->build, err)) ||
                      fail_in_file(err, path)) &&
                     lookup_open(cohort->owned, &study->arena, &cohort->lookup, err));
}

static bool read_people(struct pathway_study *study, const char *path, struct study_cohort *cohort,
                        struct error *err)
{
    const struct subjects *subjects = &cohort->subjects;
    if (!subjects_read(path, study->sources->outcome, study->inputs, cohort->lookup.cohort,
                       &study->arena, &cohort->subjects, err))
        return false;
    size_t counts[DISEASE_COUNT] = {0};
    for (size_t i = 0; i < subjects->count; i++)
        counts[subjects->items[i].disease]++;
    if (cohort == &study->test)
        return (counts[NO_CANCER] >= FEWEST_TO_TEST &&
                subjects->count - counts[NO_CANCER] >= FEWEST_TO_TEST) ||
               fail(err, ERR_INVALID, "",
                    "%s: the test cohort needs at least %d cases and %d controls", path,
                    FEWEST_TO_TEST, FEWEST_TO_TEST);
    for (size_t disease = 0; disease < DISEASE_COUNT; disease++)
        if (counts[disease] < FEWEST_OF_A_DISEASE)
            return fail(err, ERR_INVALID, "",
                        "%s: only %zu people with the diagnosis %s can be used, and training needs "
                        "%d (%zu rows lack a value, and %zu people over 10%% of their genotypes)",
                        path, counts[disease], disease_names[disease], FEWEST_OF_A_DISEASE,
                        subjects->incomplete, subjects->poorly_called);
    return true;
}

static bool check_no_overlap(struct pathway_study *study, struct error *err)
{
    const struct study_cohort *training = &study->training, *test = &study->test;
    const char **ids;
    struct name_index index;
    if (!ARENA_NEW(&study->arena, ids, training->subjects.count, err))
        return false;
    for (size_t i = 0; i < training->subjects.count; i++)
        ids[i] = study_sample(training, i);
    if (!name_index_make(ids, training->subjects.count, &study->arena, &index, err))
        return false;
    size_t shared = 0;
    for (size_t i = 0; i < test->subjects.count; i++)
        shared += name_index_find(&index, study_sample(test, i)) != NAME_ABSENT;
    return !shared || fail(err, ERR_INVALID, "",
                           "%zu sample ids are in both the training and the test cohort", shared);
}

static bool read_cohorts(const struct training *training, struct pathway_study *study,
                         struct error *err)
{
    const struct study_sources *sources = study->sources;
    for (size_t j = 0; j < CLINICAL_COUNT; j++)
        if (!clinical_open(training, clinical_names[j], &study->arena, &study->inputs[j], err))
            return false;
    training_progress(training, "reading genotypes", 0, 1);
    if (!open_cohort(study, sources->genotypes, &study->training, err) ||
        !read_people(study, sources->phenotypes, &study->training, err) ||
        !open_cohort(study, sources->reference, &study->reference, err) ||
        !open_cohort(study, sources->test_genotypes, &study->test, err))
        return false;
    if (!sources->test_genotypes && !sources->test_phenotypes)
        return true;
    return read_people(study,
                       sources->test_phenotypes ? sources->test_phenotypes : sources->phenotypes,
                       &study->test, err) &&
           check_no_overlap(study, err);
}

double pathway_study_weight(const struct pathway_study *study, size_t set, size_t variant)
{
    const struct gwas *gwas = &study->gwas[set];
    return fabs(gwas->z[variant]) > study->least_z ? gwas->log_odds[variant] : 0;
}

static bool is_associated(const struct pathway_study *study, size_t v)
{
    bool associated = false;
    for (size_t set = 0; set < SET_COUNT; set++)
        associated |= pathway_study_weight(study, set, v) != 0;
    return associated;
}

/* An A/T or C/G variant shows its strand neither in a GWAS nor in a patient's file. */
static bool is_scorable(const struct variant *variant)
{
    double sign;
    return variant->chromosome && variant->chromosome < CHROMOSOME_X &&
           (variant->id || variant->positions[BUILD_GRCH37] || variant->positions[BUILD_GRCH38]) &&
           alleles_align(variant, variant->effect, variant->other, &sign) == MATCH_DIRECT;
}

/* Among cases and controls alike, so that no outcome is used outside the folds. */
static bool control_quality(struct pathway_study *study, struct error *err)
{
    const struct cohort *cohort = study->training.lookup.cohort;
    const struct subjects *subjects = &study->training.subjects;
    double *copies;
    size_t *samples;
    if (!ARENA_NEW(&study->arena, study->usable, cohort->variant_count, err) ||
        !ARENA_NEW(&study->arena, study->frequencies, cohort->variant_count, err) ||
        !ARENA_NEW(&study->arena, copies, cohort->sample_count, err) ||
        !ARENA_NEW(&study->arena, samples, subjects->count, err))
        return false;
    for (size_t i = 0; i < subjects->count; i++)
        samples[i] = subjects->items[i].sample;
    for (size_t v = 0; v < cohort->variant_count; v++) {
        if (!is_associated(study, v))
            continue;
        /* Scoring imputes where two records disagree, so neither may stand for both here. */
        if (!is_scorable(&cohort->variants[v].variant) ||
            lookup_is_repeated(&study->training.lookup, v)) {
            study->unscorable++;
            continue;
        }
        cohort_copies(cohort, v, copies);
        const struct variant_quality quality = variant_quality_of(copies, samples, subjects->count);
        const enum quality_verdict verdict = quality_verdict(quality, study->sources->floors);
        study->verdicts[verdict]++;
        study->usable[v] = verdict == QUALITY_PASSED;
        study->frequencies[v] = quality.frequency;
    }
    return study->verdicts[QUALITY_PASSED] ||
           fail(err, ERR_INVALID, "",
                "no variant has a GWAS P below %g and passes quality control (%zu are too often "
                "uncalled, %zu too rare and %zu out of Hardy-Weinberg equilibrium; %zu are A/T or "
                "C/G, repeated, not autosomal, or have neither an id nor a known build)",
                study->sources->gwas_p, study->verdicts[QUALITY_UNCALLED],
                study->verdicts[QUALITY_RARE], study->verdicts[QUALITY_DISEQUILIBRIUM],
                study->unscorable);
}

static void note_people(struct training *training, const char *which,
                        const struct subjects *subjects)
{
    if (subjects->without_genotypes || subjects->incomplete || subjects->poorly_called)
        training_note(training,
                      "Left out of the %s cohort: %zu people without genotypes, %zu with a missing "
                      "value, and %zu who lack over 10%% of their calls.",
                      which, subjects->without_genotypes, subjects->incomplete,
                      subjects->poorly_called);
}

static void note_omissions(struct training *training, const struct pathway_study *study)
{
    note_people(training, "training", &study->training.subjects);
    note_people(training, "test", &study->test.subjects);
    for (size_t set = 0; set < SET_COUNT; set++) {
        const struct gwas *gwas = &study->gwas[set];
        if (gwas->mismatched || gwas->repeated)
            training_note(training,
                          "Left out of the %s GWAS: %zu rows whose alleles are not the cohort's, "
                          "and %zu that repeat a variant of their study.",
                          set_names[set], gwas->mismatched, gwas->repeated);
    }
}

/* What the user or the header says outweighs the file's name, and cohort_open has checked it. */
static bool find_build(const struct pathway_study *study, struct build_witness *witness,
                       struct error *err)
{
    const struct cohort *cohort = study->training.lookup.cohort;
    struct build_signs signs = {study->sources->genotypes};
    *witness =
        (struct build_witness){cohort->build, signs.path,
                               study->sources->build == BUILD_UNKNOWN ? "its header" : "--build"};
    if (cohort->build != BUILD_UNKNOWN)
        return true;
    for (size_t v = 0; v < cohort->variant_count; v++) {
        const struct cohort_variant *entry = &cohort->variants[v];
        build_signs_add(&signs, entry->variant.id, entry->variant.chromosome, entry->position,
                        NULL);
    }
    return builds_agree(witness, &signs, err);
}

bool pathway_study_read(struct training *training, const struct study_sources *sources,
                        struct pathway_study *study, struct error *err)
{
    *study = (struct pathway_study){sources, {.budget = ARENA_UNLIMITED}};
    struct build_witness witness;
    study->least_z = -normal_quantile(sources->gwas_p / 2);
    if (!gene_sets_read(sources->gene_sets, &study->arena, &study->sets, err) ||
        !read_cohorts(training, study, err) || !find_build(study, &witness, err))
        return false;
    for (size_t set = 0; set < SET_COUNT; set++) {
        if (!gwas_read(sources->gwas[set], &study->training.lookup, &witness, &study->arena,
                       &study->gwas[set], err))
            return false;
        training_progress(training, "reading GWAS results", set + 1, SET_COUNT);
    }
    note_omissions(training, study);
    return control_quality(study, err) &&
           (study->gene_variants =
                gene_map_read(sources->gene_map, &study->sets, &study->training.lookup,
                              study->usable, &witness, &study->arena, err));
}

struct found pathway_study_find(const struct pathway_study *study,
                                const struct study_cohort *cohort, size_t variant)
{
    const struct cohort_variant *own = &study->training.lookup.cohort->variants[variant];
    if (!cohort->owned)
        return (struct found){variant, MATCH_DIRECT, 1};
    return lookup_find(&cohort->lookup, sought_of(own));
}

void pathway_study_close(struct pathway_study *study)
{
    cohort_close(study->training.owned);
    cohort_close(study->test.owned);
    cohort_close(study->reference.owned);
    arena_close(&study->arena);
}

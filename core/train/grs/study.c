#include "core/train/grs/study.h"

#include "core/train/columns.h"
#include "core/train/name_index.h"

#include <inttypes.h>
#include <math.h>

void grs_copies(const struct grs_study *study, size_t variant, double *copies)
{
    const struct call_row calls = study->cohort->variants[variant].calls;
    for (size_t i = 0; i < study->data.rows; i++) {
        const uint16_t dosage = row_dosage(calls, study->sample_of[i]);
        copies[i] = dosage <= DOSAGE_TWO ? (double)dosage / DOSAGE_ONE : NAN;
    }
}

/* Sets sample_of from the rows' ids, with NAME_ABSENT for a row without genotypes. */
static void look_up(struct grs_study *study, const struct name_index *by_sample)
{
    for (size_t i = 0; i < study->data.rows; i++) {
        const char *id = study->data.samples[i];
        study->sample_of[i] = id ? name_index_find(by_sample, id) : NAME_ABSENT;
    }
}

static bool join(struct training *training, struct grs_study *study, const struct frame *frame,
                 size_t column, const struct name_index *by_sample, struct arena *arena,
                 struct error *err)
{
    struct dataset *data = &study->data;
    uint64_t *line_of;
    bool *absent;
    size_t joined = 0;
    if (!ARENA_NEW(arena, line_of, study->cohort->sample_count, err) ||
        !ARENA_NEW(arena, absent, data->rows, err))
        return false;
    look_up(study, by_sample);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t sample = study->sample_of[i];
        if ((absent[i] = sample == NAME_ABSENT))
            continue;
        if (name_index_next(by_sample, sample) != NAME_ABSENT)
            return table_fail(frame->table, data->lines[i], column, err,
                              "two samples of the genotypes have this id");
        if (line_of[sample])
            return table_fail(frame->table, data->lines[i], column, err,
                              "repeats the id of line %" PRIu64, line_of[sample]);
        line_of[sample] = data->lines[i];
        joined++;
    }
    if (!ids_check_join(joined, data->rows, study->cohort->sample_count, "genotypes", err))
        return false;
    if (joined < data->rows)
        training_note(training, "Left out for having no genotypes: %zu of the people.",
                      data->rows - joined);
    return dataset_drop(data, absent, arena, err);
}

static bool shares_site(const struct cohort_variant *a, const struct cohort_variant *b)
{
    return a->position && a->position == b->position &&
           a->variant.chromosome == b->variant.chromosome;
}

/* The risk allele may turn out to be either, so the copies of one must give those of the other. */
static bool is_suitable(const struct cohort *cohort, size_t index)
{
    const struct cohort_variant *own = &cohort->variants[index];
    const struct variant *variant = &own->variant;
    return variant->other && variant->chromosome < CHROMOSOME_X &&
           (variant->id || variant->positions[BUILD_GRCH37] || variant->positions[BUILD_GRCH38]) &&
           !(index > 0 && shares_site(own, own - 1)) &&
           !(index + 1 < cohort->variant_count && shares_site(own, own + 1));
}

/* Also counts each person's missing calls among the variants that are well called, since in a
 * small panel one failed assay would otherwise count against everyone. */
static size_t filter_variants(struct training *training, struct grs_study *study, double *copies,
                              uint32_t *missing)
{
    enum { PROGRESS_VARIANTS = 4096 };
    const struct cohort *cohort = study->cohort;
    struct quality_floors floors = study->settings.floors;
    floors.hardy_weinberg_p = 0;
    size_t well_called = 0;
    for (size_t v = 0; v < cohort->variant_count; v++) {
        if (v % PROGRESS_VARIANTS == 0)
            training_progress(training, "quality control", v, cohort->variant_count);
        if (!is_suitable(cohort, v)) {
            study->fates[FATE_UNSUITABLE]++;
            continue;
        }
        grs_copies(study, v, copies);
        const enum quality_verdict verdict =
            quality_verdict(variant_quality_of(copies, NULL, study->data.rows), floors);
        if (verdict == QUALITY_PASSED)
            study->variants[study->variant_count++] = v;
        else
            study->fates[verdict == QUALITY_RARE ? FATE_RARE : FATE_UNCALLED]++;
        well_called += verdict != QUALITY_UNCALLED;
        for (size_t i = 0; verdict != QUALITY_UNCALLED && i < study->data.rows; i++)
            missing[i] += isnan(copies[i]) != 0;
    }
    return well_called;
}

static bool control_quality(struct training *training, struct grs_study *study, struct arena *arena,
                            struct error *err)
{
    struct dataset *data = &study->data;
    double *copies;
    uint32_t *missing;
    bool *poor;
    if (!ARENA_NEW(arena, copies, data->rows, err) || !ARENA_NEW(arena, missing, data->rows, err) ||
        !ARENA_NEW(arena, poor, data->rows, err) ||
        !ARENA_NEW(arena, study->variants, study->cohort->variant_count, err))
        return false;
    const size_t called = filter_variants(training, study, copies, missing);
    if (study->variant_count == 0)
        return fail(err, ERR_INVALID, "",
                    "no variant passes quality control: %zu are poorly called, %zu are rare, and "
                    "%zu are not autosomal with two alleles and an id or a known --build",
                    study->fates[FATE_UNCALLED], study->fates[FATE_RARE],
                    study->fates[FATE_UNSUITABLE]);
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++)
        count += poor[i] =
            (double)(called - missing[i]) / (double)called < study->settings.floors.call_rate;
    if (count)
        training_note(training, "Left out for a call rate below %g: %zu of the people.",
                      study->settings.floors.call_rate, count);
    return dataset_drop(data, poor, arena, err);
}

bool grs_study_read(struct training *training, const struct frame *phenotypes,
                    const struct outcome_columns *columns, const char *family_history,
                    struct arena *arena, struct grs_study *study, struct error *err)
{
    struct dataset *data = &study->data;
    struct name_index by_sample;
    size_t column;
    if (!dataset_read_outcome(data, phenotypes, columns, arena, err) ||
        !column_find(phenotypes->table, (struct column_kind){SAMPLE_NAMES, true}, &column, err) ||
        !(data->samples = frame_texts(phenotypes, column, arena, err)) ||
        !ARENA_NEW(arena, data->predictors, 1, err) ||
        (family_history && !predictor_read(training, phenotypes, family_history, false, arena,
                                           data->predictors, err)))
        return false;
    data->predictor_count = family_history != NULL;
    if (!ARENA_NEW(arena, study->sample_of, data->rows, err) ||
        !name_index_make(study->cohort->samples, study->cohort->sample_count, arena, &by_sample,
                         err) ||
        !join(training, study, phenotypes, column, &by_sample, arena, err))
        return false;
    look_up(study, &by_sample);
    if (!control_quality(training, study, arena, err) ||
        !dataset_complete(training, data, arena, err))
        return false;
    look_up(study, &by_sample);
    return true;
}

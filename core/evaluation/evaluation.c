#include "core/evaluation/evaluation.h"

#include "core/evaluation/analysis.h"
#include "core/stats/kappa.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* The slowest come early, so that the threads finish together. */
static analysis_section *const sections[] = {
    section_auc,
    section_calibration,
    section_survival,
    section_concordance,
    section_comparison,
    section_cuts,
    section_odds_ratios,
    section_net_benefit,
    section_distribution,
    section_roc,
    NULL,
};

static bool refuse_empty(const struct reading *reading, struct error *err)
{
    const struct left_out *most = reading->left_out;
    for (size_t i = 1; i < READING_MAX_REASONS; i++)
        most = reading->left_out[i].count > most->count ? &reading->left_out[i] : most;
    if (!most->count)
        return fail(err, ERR_INVALID, "", "the file has no rows");
    return fail(err, ERR_INVALID, "", "every row was left out, %llu of them because %s%s%s",
                (unsigned long long)most->count, most->reason, most->example ? ": " : "",
                most->example ? most->example : "");
}

static bool check_classes(const struct study *study, const struct observations *all,
                          struct error *err)
{
    uint64_t observed = 0, predicted = 0;
    for (size_t row = 0; row < all->rows; row++) {
        observed |= UINT64_C(1) << all->outcome[row];
        predicted |= UINT64_C(1) << (unsigned)all->scores[0].values[row];
    }
    if (!(observed & (observed - 1)))
        return fail(err, ERR_INVALID, "", "the outcome %s has only one class", study->outcome);
    return observed & predicted ||
           fail(err, ERR_INVALID, "", "%s and %s have no class in common: spell them alike",
                study->outcome, study->predicted);
}

static bool check_rows(const struct study *study, const struct reading *reading, struct error *err)
{
    const struct observations *all = &reading->observations;
    if (!all->rows)
        return refuse_empty(reading, err);
    if (study->predicted)
        return check_classes(study, all, err);
    if ((double)all->rows * (double)study->replicates > study->max_draws)
        return fail(err, ERR_TOO_LARGE, "",
                    "rows times replicates may be at most %.0f: for %zu rows, %sbootstrap may be "
                    "up to %.0f",
                    study->max_draws, all->rows, study->option_mark,
                    study->max_draws / (double)all->rows);
    size_t cases = 0;
    for (size_t row = 0; row < all->rows; row++)
        cases += all->outcome[row];
    if (!cases || (cases == all->rows && !all->time))
        return fail(err, ERR_INVALID, "",
                    "the outcome %s has only one class: %s of the %zu rows that can be used %s",
                    study->outcome, cases ? "all" : "none", all->rows,
                    all->time ? "has an event"
                    : cases   ? "are cases"
                              : "is a case");
    return true;
}

static bool write_agreement(struct writer *writer, const struct observations *observations,
                            struct arena *arena, struct error *err)
{
    const struct labels *classes = &observations->classes;
    double table[KAPPA_MAX_CLASSES][KAPPA_MAX_CLASSES] = {0}, agreed = 0;
    uint8_t *predicted;
    if (!ARENA_NEW(arena, predicted, observations->rows, err))
        return false;
    for (size_t row = 0; row < observations->rows; row++) {
        predicted[row] = (uint8_t)observations->scores[0].values[row];
        table[observations->outcome[row]][predicted[row]]++;
        agreed += observations->outcome[row] == predicted[row];
    }
    write_integer(writer, "n", (int64_t)observations->rows);
    write_estimate(
        writer, "kappa",
        kappa_of_classes(predicted, observations->outcome, observations->rows, classes->count));
    write_estimate(writer, "accuracy", estimate_proportion(agreed, (double)observations->rows));
    write_array(writer, "classes");
    for (size_t i = 0; i < classes->count; i++) {
        write_object(writer, NULL);
        write_text(writer, "name", classes->names[i]);
        write_numbers(writer, "predicted", table[i], classes->count);
        write_object_end(writer);
    }
    write_array_end(writer);
    return true;
}

static bool write_statistics(struct writer *writer, const struct study *study,
                             const struct observations *observations,
                             const struct remarks *warnings, struct arena *arena, struct error *err)
{
    return study->predicted ? write_agreement(writer, observations, arena, err)
                            : analysis_write(writer, study, observations, sections, warnings, err);
}

static int compare_labels(const void *first, const void *second, void *labels)
{
    const char *const *names = ((const struct labels *)labels)->names;
    const char *a = names[*(const size_t *)first], *b = names[*(const size_t *)second];
    return isdigit((unsigned char)*a) && isdigit((unsigned char)*b) ? strverscmp(a, b)
                                                                    : strcasecmp(a, b);
}

static bool write_subgroups(struct writer *writer, const struct study *study,
                            struct observations *all, struct arena *arena, struct error *err)
{
    size_t order[LABELS_MAX];
    for (size_t i = 0; i < LABELS_MAX; i++)
        order[i] = i;
    qsort_r(order, all->subgroups.count, sizeof *order, compare_labels, &all->subgroups);
    write_text(writer, "by", study->by);
    write_array(writer, "subgroups");
    for (size_t i = 0; i < all->subgroups.count; i++) {
        struct observations part;
        arena_reset(arena);
        write_object(writer, NULL);
        write_text(writer, "name", all->subgroups.names[order[i]]);
        if (!observations_of_subgroup(all, order[i], &part, arena, err) ||
            !write_statistics(writer, study, &part, NULL, arena, err))
            return false;
        write_object_end(writer);
    }
    write_array_end(writer);
    return true;
}

static void write_rows(struct writer *writer, const struct reading *reading)
{
    write_object(writer, "rows");
    write_integer(writer, "read", (int64_t)reading->rows_read);
    write_integer(writer, "used", (int64_t)reading->observations.rows);
    write_integer(writer, "estimated", (int64_t)reading->rows_estimated);
    write_array(writer, "left_out");
    for (size_t i = 0; i < READING_MAX_REASONS; i++) {
        const struct left_out *left_out = &reading->left_out[i];
        if (!left_out->count)
            continue;
        write_object(writer, NULL);
        write_text(writer, "reason", left_out->reason);
        write_integer(writer, "count", (int64_t)left_out->count);
        write_integer(writer, "first_line", (int64_t)left_out->first_line);
        write_optional_text(writer, "example", left_out->example);
        write_object_end(writer);
    }
    write_array_end(writer);
    write_object_end(writer);
}

static void add_model_warnings(struct remarks *warnings, const struct reading *reading)
{
    for (const struct warned *warned = reading->warned;
         warned < reading->warned + READING_MAX_WARNINGS && warned->count; warned++)
        remarks_add(warnings, warned->code, "From %s, on %llu of the rows: %s",
                    reading->observations.scores[warned->score].label,
                    (unsigned long long)warned->count, warned->detail);
}

static void write_setting(struct writer *writer, const struct study *study,
                          const struct observations *observations)
{
    write_text(writer, "engine", ONCORISK_VERSION);
    if (study->predicted)
        write_text(writer, "predicted", study->predicted);
    else
        write_scores_identity(writer, "score", &observations->scores[0]);
    write_text(writer, "outcome", study->outcome);
    write_text(writer, "design", study->case_control ? "case-control" : "cohort");
    write_optional_text(writer, "time", study->time);
    write_optional_text(writer, "time_unit", study->time_unit);
    if (study->horizon > 0)
        write_number(writer, "horizon", study->horizon);
    if (study->replicates) {
        write_integer(writer, "replicates", study->replicates);
        write_integer(writer, "seed", study->seed);
    }
}

bool evaluation_run(struct study *study, const struct cohort_file *file, struct writer *writer,
                    size_t *rows, struct error *err)
{
    struct reading reading = {0};
    struct arena arena = {.budget = study->memory_bytes};
    bool ok = study_check(study, err) && reading_run(&reading, study, file, err) &&
              check_rows(study, &reading, err);
    if (ok) {
        write_object(writer, NULL);
        write_setting(writer, study, &reading.observations);
        write_rows(writer, &reading);
        struct remarks warnings = {0};
        add_model_warnings(&warnings, &reading);
        ok = write_statistics(writer, study, &reading.observations, &warnings, &arena, err) &&
             (!study->by || write_subgroups(writer, study, &reading.observations, &arena, err));
        write_object_end(writer);
    }
    *rows = reading.observations.rows;
    arena_close(&arena);
    reading_close(&reading);
    return ok && buffer_check(writer->out, err);
}

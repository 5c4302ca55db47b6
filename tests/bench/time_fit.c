/* Usage: time-fit logistic|multinomial|cox FILE
 * Prints the seconds of the fastest of three fits with their covariance, on one thread, and the
 * last coefficient. The file's last column is the outcome; for cox, the time comes before it. */
#include "core/stats/fit.h"
#include "core/table/frame.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool time_fit(enum fit_family family, const struct frame *frame, struct arena *arena,
                     struct error *err)
{
    const size_t width = frame->column_count;
    const double **columns;
    if (!ARENA_NEW(arena, columns, width, err))
        return false;
    for (size_t j = 0; j < width; j++)
        if (!(columns[j] = frame_numbers(frame, j, arena, err)))
            return false;
    struct fit_problem problem = {
        {frame->row_count, width - 1 - (family == FIT_COX), columns},
        {family, columns[width - 1], family == FIT_COX ? columns[width - 2] : NULL},
    };
    for (size_t i = 0; family == FIT_MULTINOMIAL && i < frame->row_count; i++)
        problem.response.classes =
            (size_t)fmax((double)problem.response.classes, problem.response.values[i] + 1);
    struct fit fit;
    double fastest = INFINITY;
    for (int run = 0; run < 3; run++) {
        const double start = now();
        if (!fit_model(&problem, arena, &fit, err))
            return false;
        fastest = fmin(fastest, now() - start);
    }
    printf("%.6f %.12f\n", fastest, fit.coefficients[fit.size - 1]);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const enum fit_family family = strcmp(argv[1], "cox") == 0        ? FIT_COX
                                   : strcmp(argv[1], "logistic") == 0 ? FIT_LOGISTIC
                                                                      : FIT_MULTINOMIAL;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct error err;
    struct frame *frame = frame_open((struct table_source){argv[2]}, NULL, NULL, &err);
    const bool timed = frame && time_fit(family, frame, &arena, &err);
    if (!timed)
        fprintf(stderr, "%s\n", err.detail);
    frame_close(frame);
    arena_close(&arena);
    return !timed;
}

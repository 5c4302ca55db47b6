/* A column of training data as the input that it will be in the artefact. */
#pragma once

#include "core/base/writer.h"
#include "core/model/input.h"
#include "core/table/frame.h"
#include "core/train/training.h"

enum { PREDICTOR_MAX_LEVELS = 50 };

/* Numbers that were not read from a frame need only the first three members. */
struct predictor {
    const char *name;
    enum input_type type;
    double *values;            /* by row, as the engine holds them; NaN where missing */
    const char *const *levels; /* of a category, ending with NULL; the data may lack some */
    const char *heading;       /* as the user wrote it, if the name had to differ; or NULL */
    const json_t *standard;    /* the vocabulary's declaration, or NULL */
    const double *bins;        /* rising cuts, if a number enters the model as ranges */
    size_t bin_count;
};

/* Reads the column of this name. It takes the vocabulary's declaration if it has that name and
 * every cell fits. Otherwise 0 and 1 or yes and no make a boolean, numbers a number, and words, or
 * anything if `categorical`, a category. */
MUST_USE bool predictor_read(struct training *training, const struct frame *frame, const char *name,
                             bool categorical, struct arena *arena, struct predictor *predictor,
                             struct error *err);

/* Whether they are numbers, each with the same text after it, which would pass for a category. */
bool levels_share_a_unit(const struct levels *levels);

/* Gives a number that came from elsewhere the vocabulary's declaration, where it fits. */
MUST_USE bool predictor_adopt(const struct training *training, struct predictor *predictor,
                              size_t rows, struct arena *arena, struct error *err);

/* Renames it if its name cannot be an input's, and keeps the old one as its heading. */
MUST_USE bool predictor_make_name_safe(struct predictor *predictor, struct arena *arena,
                                       struct error *err);

/* What the rows hold, leaving out missing cells. */
struct spread {
    double min, max, mean, deviation;
    bool whole;      /* whether every value is */
    uint64_t levels; /* of a category: a bit for each that occurs */
};

struct spread predictor_spread(const struct predictor *predictor, size_t rows);

/* One member of `inputs`: limits well beyond the data, and `studied` as the data show it. */
void predictor_write_declaration(struct writer *writer, const struct predictor *predictor,
                                 const struct spread *spread);

/* The value for made-up patient number `probe`, so that no check holds a real one. Patient 0 is
 * typical, and the first predictor_probes of them take every category and range in turn. */
double predictor_probe(const struct predictor *predictor, const struct spread *spread,
                       size_t probe);
size_t predictor_probes(const struct predictor *predictor, const struct spread *spread);

/* One member of a patient's `inputs`. */
void predictor_write_value(struct writer *writer, const struct predictor *predictor, double value);

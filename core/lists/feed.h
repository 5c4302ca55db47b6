/* What feeds each input of a mapping. Not for use outside this folder. */
#pragma once

#include "core/lists/mapping.h"

/* One way that a file writes a value. */
struct respelling {
    struct respelling *next;
    const char *written;
    double written_number; /* or NaN */
    double value;          /* NaN for unknown */
};

struct feed {
    const char *name;
    const struct input *input; /* NULL for the subject and the user */
    const char *column_name;   /* if the options gave one */
    struct respelling *respellings;
    const char *const *other_names; /* of the subject; they end with NULL */
    bool is_constant;
    double constant; /* NaN for unknown */

    size_t column; /* or TABLE_NO_COLUMN */
    bool is_gap;   /* it has no column, and a result can depend on it */
};

enum { FEED_SUBJECT, FEED_USER, FEED_INPUTS };

struct mapping {
    const struct model *model;
    const json_t *vocabulary;
    struct arena *arena;
    struct feed *feeds; /* the subject, the user, then the model's inputs */
    size_t feed_count;
    struct respelling *missing;
    struct table_options table_options;
    const struct table *table;
    size_t *variant_columns; /* in a row that was taken, their cells follow the feeds' */
    size_t variant_column_count;
};

/* Whether a column or a member of this name is the feed's. */
bool feed_has_name(const struct feed *feed, const char *name);

/* The value of a cell, or NaN if it is unknown. False, with what is allowed, if it is neither. */
MUST_USE bool feed_value(const struct mapping *mapping, const struct feed *feed, struct cell cell,
                         double *value, struct error *why);

/* NaN is unknown. */
void feed_set(const struct feed *feed, double value, struct patient *patient);

/* Gives the patient the cell's value, or a problem. */
MUST_USE bool feed_read(const struct mapping *mapping, const struct feed *feed, struct cell cell,
                        struct patient *patient, struct error *err);

/* Finds the table's columns that are named for one of the model's variants. */
MUST_USE bool variant_columns_bind(struct mapping *mapping, struct error *err);
bool variant_column_is_used(const struct mapping *mapping, size_t column);
MUST_USE bool variant_columns_read(const struct mapping *mapping, const struct cell *cells,
                                   struct patient *patient, struct error *err);

/* A problem with the subject or the user. */
MUST_USE bool refuse_reference(const struct feed *feed, const char *detail, struct patient *patient,
                               struct error *err);

/* For a row that cannot be read at all. */
MUST_USE bool refuse_row(struct patient *patient, const char *reason, struct error *err);

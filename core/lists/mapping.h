/* Turns the rows of a table into patients for one model.
 *
 * A column feeds the input of its name unless the options say otherwise. A blank cell is unknown;
 * an input without a column is absent. Once bound, a mapping may be shared by threads. */
#pragma once

#include "core/model/score.h"
#include "core/table/table.h"

struct texts {
    const char *const *items;
    size_t count;
};

/* As users write them. All may be empty, and must outlive the mapping. */
struct mapping_options {
    struct texts columns;   /* INPUT=COLUMN, where INPUT may also be subject or user */
    struct texts values;    /* INPUT:WRITTEN=MEANT */
    struct texts constants; /* INPUT=VALUE, which is used in place of any column */
    struct texts missing;   /* more words for unknown */
    const char *decimal;    /* "point", "comma" or NULL */
};

/* The option `decimal` as a table takes it. *mark stays if that is NULL. */
MUST_USE bool mapping_decimal(const char *decimal, char *mark, struct error *err);

struct mapping;

/* In the arena. Options about a member of `vocabulary` that the model does not use are ignored. */
MUST_USE struct mapping *mapping_open(const struct model *model,
                                      const struct mapping_options *options,
                                      const json_t *vocabulary, struct arena *arena,
                                      struct error *err);

/* What to open the table with. */
struct table_options mapping_table_options(const struct mapping *mapping);

/* Finds the columns. The table must stay open while the mapping is used. */
MUST_USE bool mapping_bind(struct mapping *mapping, struct table *table, struct error *err);

/* Whether the column feeds anything. */
bool mapping_uses(const struct mapping *mapping, size_t column);

/* A copy, in the arena, of what the mapping needs from a row. */
MUST_USE const struct row *mapping_take(const struct mapping *mapping, const struct row *row,
                                        struct arena *arena, struct error *err);

/* Fills an open patient from what mapping_take gave. A bad cell is one of the patient's problems.
 */
MUST_USE bool mapping_read(const struct mapping *mapping, const struct row *taken,
                           struct patient *patient, struct error *err);

/* An error if this row of the table is a header that has the columns in another order, as where two
 * exports were joined: the rows below it would be misread. */
MUST_USE bool mapping_check_order(const struct mapping *mapping, const struct row *row,
                                  struct error *err);

/* Whether any row could need an input that has no column. If not, mapping_check can be skipped. */
bool mapping_has_gaps(const struct mapping *mapping);
/* After mapping_read and before scoring: an error if this patient needs a column that the file
 * lacks. */
MUST_USE bool mapping_check(const struct mapping *mapping, const struct row *taken,
                            struct patient *patient, struct error *err);

/* After scoring: starts each of the patient's problems with its line and column. */
void mapping_locate(const struct mapping *mapping, const struct row *taken,
                    struct patient *patient);

/* Fills an open patient from one object of NDJSON, with no table bound: a request as the API takes
 * it, or a flat object whose members are as columns. */
MUST_USE bool mapping_read_json(const struct mapping *mapping, json_t *object,
                                struct patient *patient, struct error *err);
/* Whether a member of a flat object feeds anything. */
bool mapping_uses_member(const struct mapping *mapping, const char *name);

/* A patient's genotypes, as one model has matched them.
 *
 * They reach the graph as the facts after the declared inputs: one for each variant of a bounded
 * model, and otherwise one for each weighted sum. */
#pragma once

#include "core/base/pack.h"
#include "core/base/writer.h"
#include "core/genetics/pathways.h"
#include "core/genetics/tally.h"
#include "core/model/score.h"

#define GENOTYPES "genotypes" /* the input's name */

struct genotypes {
    struct account account;
    enum placing placing;
    bool list;                /* whether a reply lists every variant */
    const struct call *calls; /* one for each variant; NULL where only the sums are kept */
    const char *supplied;     /* the JSON object as it was sent, if it is small; or NULL */
};

/* Gives the patient one sample of a finished panel, or a problem if too little of it matched.
 * Without `explain`, the calls of a large model are left out, and so are its pathways. */
MUST_USE bool genotypes_set(struct patient *patient, const struct panel *panel,
                            const struct sample_tally *tally, size_t sample, bool explain,
                            struct error *err);
/* The same for a panel of one sample. */
MUST_USE bool genotypes_set_only(struct patient *patient, const struct panel *panel,
                                 struct error *err);

/* The `genotypes` member of a request's inputs. */
MUST_USE bool genotypes_read(struct patient *patient, const struct place *member,
                             struct error *err);
/* A request's `genotype_options`, which may be absent. */
MUST_USE bool genotype_options_read(const struct place *place, struct genotype_options *options,
                                    struct error *err);
/* For checks: variant i has copies[i % count] effect alleles. */
MUST_USE bool genotypes_set_pattern(struct patient *patient, const struct place *copies,
                                    struct error *err);

/* A problem with the genotypes as a whole or, with a label, with one of them. */
MUST_USE bool genotypes_refuse(struct patient *patient, const char *label, const char *detail,
                               struct error *err);

/* Before scoring: a problem if the model needs genotypes and none were given. */
MUST_USE bool genotypes_require(struct patient *patient, struct error *err);
/* After it: the status, warnings and pathways that follow from them. */
enum { GENOTYPES_MAX_WARNINGS = 2 };
MUST_USE bool genotypes_qualify(const struct patient *patient, struct result *result,
                                struct error *err);

/* Why a call was not used, as the end of a sentence; NULL if it was. */
const char *call_reason(enum call_state state);

/* Into an open object: a reply's `genotypes` and `pathways`; the input as it would score again;
 * and a model card's `genetics`. Each writes nothing where there is nothing. */
void genotypes_write_account(struct writer *writer, const struct patient *patient);
void genotypes_write_pathways(struct writer *writer, const struct model *model,
                              const struct pathway_report *report, double total);
void genotypes_write_input(struct writer *writer, const struct patient *patient);
void genetics_write_card(struct writer *writer, const struct model *model);
void genetics_write_schema(struct writer *writer, const struct model *model);

/* The part of a stored record that only a genetic model has. */
void genotypes_pack(struct buffer *out, const struct patient *patient, const struct result *result);
void genotypes_unpack(struct unpacker *in, struct patient *patient, struct result *result);

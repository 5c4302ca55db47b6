/* A request that brings a file of genotypes. */
#pragma once

#include "core/genotype_files/genotype_file.h"
#include "server/api/request.h"

/* The parts of a score's form, and of a batch's. */
extern const struct form_field score_form[], batch_form[];

/* The form's part `genotypes`, or else the whole body. Not on the event loop. */
MUST_USE bool genotype_body_find(struct request *request, struct genotype_source *source,
                                 struct error *err);

/* Frees a large part's blocks here and now, since that would hold up the event loop later. */
void genotype_body_discard(struct request *request);

/* A model described for people and programs: what it means, asks and computes. */
#pragma once

#include "core/base/writer.h"
#include "core/model/model.h"

/* Both write into an open object. The card includes the summary. */
void summary_write(struct writer *writer, const struct model *model);
MUST_USE bool card_write(struct writer *writer, const struct model *model, struct arena *arena,
                         struct error *err);

/* Inputs that the model scores: its `example`, or else those of its first check. */
json_t *model_example(const struct model *model);

/* The MODEL operand: a shipped model's name, or the path of an artefact. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/model.h"

/* A name with a slash in it is always a path. The caller closes the model. */
MUST_USE struct model *model_from_operand(const char *operand, struct error *err);
/* The same, keeping the artefact in `text`, which starts empty. */
MUST_USE struct model *model_and_text_from_operand(const char *operand, struct buffer *text,
                                                   struct error *err);

/* What a list's first rows hold, for someone who is matching its columns to a model's inputs. */
#pragma once

#include "core/base/writer.h"
#include "core/lists/mapping.h"

/* Writes the members `format` and `columns`. The bytes may be only the start of a file, and a
 * column that the model needs may be absent. */
MUST_USE bool preview_write(struct writer *writer, struct table_source bytes,
                            enum table_format format, struct mapping *mapping, struct error *err);

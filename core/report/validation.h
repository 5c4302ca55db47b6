/* The report of an evaluation, made from its JSON so that the two cannot disagree. */
#pragma once

#include "core/report/summary.h"

/* Fills a summary that has been given its evaluation. */
MUST_USE bool validation_summarise(struct summary *summary, struct error *err);

/* The same as one HTML page, from the JSON's text. */
MUST_USE bool validation_write_page(const struct buffer *evaluation, struct buffer *page,
                                    struct error *err);

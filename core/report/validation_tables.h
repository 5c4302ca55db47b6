/* The middle of a validation report: the tables and figures of each kind of statistic. */
#pragma once

#include "core/base/member.h"
#include "core/report/summary.h"

void validation_add_tables(struct summary *summary);

/* Members of the summary's evaluation. */

static inline const json_t *member(const struct summary *summary, const char *path)
{
    return member_at(summary->evaluation, path);
}

static inline const char *text(const struct summary *summary, const char *path)
{
    return member_text(summary->evaluation, path);
}

static inline const char *number(struct summary *summary, const char *path, enum style style)
{
    return summary_number(summary, summary->evaluation, path, style);
}

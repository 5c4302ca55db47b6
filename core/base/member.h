/* Looks into JSON that oncorisk itself wrote, to show it. Input is read with place.h instead.
 *
 * The path "a.b.0" is the first item of the member b of a, and "" is the value itself. */
#pragma once

#include <jansson.h>

/* Where there is no such member, or it is null, these give NULL, "", 0 and NaN. */
const json_t *member_at(const json_t *json, const char *path);
const char *member_text(const json_t *json, const char *path);
long long member_integer(const json_t *json, const char *path);
double member_number(const json_t *json, const char *path);

/* Points `item` at each item of the array in turn. item_index counts them. */
#define MEMBER_EACH(item, array)                                                                   \
    for (size_t item##_index = 0; ((item) = json_array_get((array), item##_index)); item##_index++)

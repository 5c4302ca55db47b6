#include "core/base/member.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const json_t *member_at(const json_t *json, const char *path)
{
    for (size_t length; json && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
    }
    return json_is_null(json) ? NULL : json;
}

const char *member_text(const json_t *json, const char *path)
{
    const char *text = json_string_value(member_at(json, path));
    return text ? text : "";
}

long long member_integer(const json_t *json, const char *path)
{
    return (long long)json_number_value(member_at(json, path));
}

double member_number(const json_t *json, const char *path)
{
    const json_t *member = member_at(json, path);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

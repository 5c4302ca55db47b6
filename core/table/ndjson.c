#include "core/table/ndjson.h"

#include "core/base/document.h"
#include "core/base/number.h"
#include "core/base/place.h"

#include <stdio.h>

bool ndjson_next_line(struct lines *lines, struct line *line, struct error *err)
{
    do {
        if (!lines_next(lines, line, err))
            return false;
        if (line->text)
            line->text[line->length] = '\0';
    } while (line->text && strspn(line->text, " \t") == line->length);
    return true;
}

/* Leaves no object if the line is not one. */
static bool parse_flat(struct ndjson *ndjson, const struct line *line, struct error *err)
{
    json_decref(ndjson->object);
    json_t *object = ndjson->object =
        document_parse(line->text, line->length, NDJSON_MAX_VALUES, err);
    if (!json_is_object(object)) {
        json_decref(object);
        ndjson->object = NULL;
        return object || err->code != ERR_NO_MEMORY;
    }
    json_t *inputs = json_incref(json_object_get(object, "inputs"));
    const bool flat = !json_is_object(inputs) || (json_object_del(object, "inputs") == 0 &&
                                                  json_object_update(object, inputs) == 0);
    json_decref(inputs);
    return flat || fail_memory(err);
}

bool ndjson_find_columns(struct ndjson *ndjson, struct table_source sample, struct error *err)
{
    json_t *columns = ndjson->columns = json_object();
    if (!columns)
        return fail_memory(err);
    struct lines *lines = lines_open(sample, sample.size, 0, err);
    bool read = lines;
    for (struct line line; read && (read = ndjson_next_line(lines, &line, err)) && line.text;) {
        read = parse_flat(ndjson, &line, err);
        const struct place object = {ndjson->object};
        for (struct place member = {0}; read && object.json && place_next(&object, &member);)
            if (!json_object_get(columns, member.key) &&
                json_object_set_new(columns, member.key,
                                    json_integer((json_int_t)json_object_size(columns))) != 0)
                read = fail_memory(err);
    }
    lines_close(lines);
    return read;
}

struct cell cell_from_json(const json_t *json, char numeral[NUMBER_TEXT_BYTES])
{
    if (json_is_string(json))
        return (struct cell){json_string_value(json), json_string_length(json)};
    if (json_is_real(json))
        return (struct cell){numeral, number_format(json_real_value(json), numeral)};
    if (json_is_integer(json)) {
        snprintf(numeral, NUMBER_TEXT_BYTES, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
        return (struct cell){numeral, strlen(numeral)};
    }
    const char *text = json_is_true(json) ? "true" : json_is_false(json) ? "false" : "";
    if (json_is_object(json) || json_is_array(json))
        text = "(nested)";
    return (struct cell){text, strlen(text)};
}

bool ndjson_split(struct ndjson *ndjson, const struct line *line, struct cell *cells,
                  const char **fault, struct error *err)
{
    const size_t width = json_object_size(ndjson->columns);
    char *numerals = buffer_reserve(&ndjson->numerals, width * NUMBER_TEXT_BYTES);
    if (!numerals)
        return fail_memory(err);
    if (!parse_flat(ndjson, line, err))
        return false;
    for (size_t i = 0; i < width; i++)
        cells[i] = (struct cell){""};
    *fault = ndjson->object ? NULL : "is not one JSON object";
    const struct place object = {ndjson->object};
    for (struct place member = {0}; object.json && place_next(&object, &member);) {
        const json_t *index = json_object_get(ndjson->columns, member.key);
        const size_t column = (size_t)json_integer_value(index);
        if (index)
            cells[column] = cell_from_json(member.json, numerals + column * NUMBER_TEXT_BYTES);
        else
            *fault = "has a member that the first lines lack: give it there too, as null";
    }
    return true;
}

void ndjson_close(struct ndjson *ndjson)
{
    json_decref(ndjson->columns);
    json_decref(ndjson->object);
    buffer_close(&ndjson->numerals);
}

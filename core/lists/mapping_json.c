/* Patients from the objects of NDJSON. */
#include "core/lists/feed.h"

#include "core/base/place.h"
#include "core/model/genotypes.h"
#include "core/table/ndjson.h"

static const struct feed *feed_named(const struct mapping *mapping, const char *name)
{
    const struct feed *const end = mapping->feeds + mapping->feed_count;
    for (const struct feed *feed = mapping->feeds; feed < end; feed++)
        if (feed->column_name && feed_has_name(feed, name))
            return feed;
    for (const struct feed *feed = mapping->feeds; feed < end; feed++)
        if (!feed->column_name && feed->name[0] == name[0] && strcmp(feed->name, name) == 0)
            return feed;
    for (const struct feed *feed = mapping->feeds; feed < end; feed++)
        if (feed_has_name(feed, name))
            return feed;
    return NULL;
}

bool mapping_uses_member(const struct mapping *mapping, const char *name)
{
    const struct feed *feed = feed_named(mapping, name);
    return feed ? !feed->is_constant
                : strcmp(name, "inputs") == 0 || strcmp(name, "genotypes") == 0 ||
                      strcmp(name, "genotype_options") == 0;
}

/* `is_flat` lets a number or a boolean be in quotes, as it would be in a cell. */
static bool read_member(const struct mapping *mapping, const struct feed *feed, const json_t *json,
                        bool is_flat, struct patient *patient, struct error *err)
{
    if (feed->input && patient->facts[feed->input - mapping->model->inputs].state != FACT_ABSENT)
        return patient_refuse(patient, feed->name, "is given twice, under two of its names", err);
    if (feed->input && !json_is_null(json) && !feed->respellings && !mapping->missing &&
        !(is_flat && json_is_string(json))) {
        struct error why;
        double value;
        if (!input_from_json(feed->input, json, &value, &why))
            return patient_refuse(patient, feed->name, why.detail, err);
        patient_set(patient, feed->input, value);
        return true;
    }
    if (!feed->input && (json_is_object(json) || json_is_array(json)))
        return refuse_reference(feed, "must be a string or a number", patient, err);
    char numeral[NUMBER_TEXT_BYTES];
    return feed_read(mapping, feed, cell_from_json(json, numeral), patient, err);
}

/* What no feed takes is left to the reader of single requests: the genotypes and, inside `inputs`,
 * names that are either other models' or mistakes. */
static bool read_members(const struct mapping *mapping, json_t *object, bool is_flat, json_t **rest,
                         struct patient *patient, struct error *err)
{
    const struct place members = {object};
    for (struct place member = {0}; place_next(&members, &member);) {
        const struct feed *feed = feed_named(mapping, member.key);
        if (feed && (is_flat || feed->input)) {
            if (!feed->is_constant &&
                !read_member(mapping, feed, member.json, is_flat, patient, err))
                return false;
        } else if (!is_flat || strcmp(member.key, "genotypes") == 0) {
            if (!*rest)
                *rest = json_object();
            if (json_object_set(*rest, member.key, member.json) != 0)
                return fail_memory(err);
        }
    }
    return true;
}

bool mapping_read_json(const struct mapping *mapping, json_t *object, struct patient *patient,
                       struct error *err)
{
    if (!json_is_object(object))
        return refuse_row(patient, "is not a JSON object", err);
    const struct place root = {object}, options = place_member(&root, "genotype_options");
    struct error problem;
    if (!genotype_options_read(&options, &patient->genotype_options, &problem) &&
        !patient_add_problem(patient, &problem, err))
        return false;
    json_t *inputs = json_object_get(object, "inputs"), *rest = NULL;
    const bool read =
        read_members(mapping, object, true, &rest, patient, err) &&
        (!json_is_object(inputs) || read_members(mapping, inputs, false, &rest, patient, err)) &&
        (!rest || patient_read_inputs(patient, rest, mapping->vocabulary, err));
    json_decref(rest);
    for (const struct feed *feed = mapping->feeds; feed < mapping->feeds + mapping->feed_count;
         feed++)
        if (feed->is_constant)
            feed_set(feed, feed->constant, patient);
    return read;
}

/* Reads the options of a mapping. */
#include "core/lists/feed.h"

#include "core/base/number.h"
#include "core/base/text.h"

#include <math.h>

/* An option cut at its signs. */
struct clause {
    const char *option, *text;
    struct feed *feed; /* NULL if the model does not use the input */
    char *rest;
};

static bool find_feed(struct mapping *mapping, const char *name, struct clause *clause,
                      struct error *err)
{
    struct nearest nearest = {.typed = name};
    for (struct feed *feed = mapping->feeds; feed < mapping->feeds + mapping->feed_count; feed++) {
        if (feed_has_name(&(struct feed){feed->name, feed->input}, name)) {
            clause->feed = feed;
            return true;
        }
        nearest_offer(&nearest, feed->name);
    }
    return json_object_get(mapping->vocabulary, name) ||
           fail(err, ERR_INVALID, "",
                "%s %s: it must start with an input's name, and %s is not one%s%s%s",
                clause->option, clause->text, name, nearest.name ? "; did you mean " : "",
                nearest.name ? nearest.name : "", nearest.name ? "?" : "");
}

/* `form` shows how the option is written, and its first sign ends the input's name. */
static bool read_clause(struct mapping *mapping, struct clause *clause, const char *form,
                        struct error *err)
{
    char *name = arena_copy(mapping->arena, clause->text, strlen(clause->text), err);
    if (!name)
        return false;
    char *sign = strchr(name, *strpbrk(form, ":="));
    if (!sign || !strchr(sign, '='))
        return fail(err, ERR_INVALID, "", "%s %s: write it as %s", clause->option, clause->text,
                    form);
    *sign = '\0';
    clause->rest = sign + 1;
    return find_feed(mapping, name, clause, err);
}

static bool read_meaning(const struct clause *clause, const char *text, double *value,
                         struct error *err)
{
    struct error why;
    if (!clause->feed->input)
        return fail(err, ERR_INVALID, "", "%s %s: the %s is only ever taken as it is written",
                    clause->option, clause->text, clause->feed->name);
    const struct feed plain = {.input = clause->feed->input};
    return feed_value(&(struct mapping){0}, &plain, (struct cell){text, strlen(text)}, value,
                      &why) ||
           fail(err, ERR_INVALID, "", "%s %s: %s %s", clause->option, clause->text,
                clause->feed->name, why.detail);
}

static bool refuse_repeat(const struct clause *clause, struct error *err)
{
    return fail(err, ERR_INVALID, "", "%s %s: an earlier option already settles that",
                clause->option, clause->text);
}

static bool add_column(struct mapping *mapping, const char *text, struct error *err)
{
    struct clause clause = {"column", text};
    if (!read_clause(mapping, &clause, "INPUT=COLUMN", err))
        return false;
    if (clause.feed && clause.feed->column_name)
        return refuse_repeat(&clause, err);
    if (clause.feed)
        clause.feed->column_name = clause.rest;
    return true;
}

static bool add_constant(struct mapping *mapping, const char *text, struct error *err)
{
    struct clause clause = {"set", text};
    if (!read_clause(mapping, &clause, "INPUT=VALUE", err))
        return false;
    if (!clause.feed)
        return true;
    if (clause.feed->is_constant || clause.feed->column_name)
        return refuse_repeat(&clause, err);
    clause.feed->is_constant = true;
    return read_meaning(&clause, clause.rest, &clause.feed->constant, err);
}

static bool add_respelling(struct mapping *mapping, struct respelling **list, const char *written,
                           double value, struct error *err)
{
    struct respelling *respelling;
    if (!ARENA_NEW(mapping->arena, respelling, 1, err))
        return false;
    *respelling = (struct respelling){*list, written, .value = value};
    if (!number_parse(written, strlen(written), &respelling->written_number))
        respelling->written_number = NAN;
    *list = respelling;
    return true;
}

static bool add_value(struct mapping *mapping, const char *text, struct error *err)
{
    struct clause clause = {"value", text};
    if (!read_clause(mapping, &clause, "INPUT:WRITTEN=MEANT", err))
        return false;
    if (!clause.feed)
        return true;
    char *sign = strrchr(clause.rest, '=');
    *sign = '\0';
    for (const struct respelling *other = clause.feed->respellings; other; other = other->next)
        if (strcmp(other->written, clause.rest) == 0)
            return refuse_repeat(&clause, err);
    double value;
    return read_meaning(&clause, sign + 1, &value, err) &&
           add_respelling(mapping, &clause.feed->respellings, clause.rest, value, err);
}

static bool add_missing(struct mapping *mapping, const char *text, struct error *err)
{
    return add_respelling(mapping, &mapping->missing, text, NAN, err);
}

static bool add_each(struct mapping *mapping, struct texts texts,
                     bool (*add)(struct mapping *, const char *, struct error *), struct error *err)
{
    for (size_t i = 0; i < texts.count; i++)
        if (!add(mapping, texts.items[i], err))
            return false;
    return true;
}

bool mapping_decimal(const char *decimal, char *mark, struct error *err)
{
    if (!decimal)
        return true;
    *mark = strcmp(decimal, "comma") == 0 ? ',' : '.';
    return strcmp(decimal, "comma") == 0 || strcmp(decimal, "point") == 0 ||
           fail(err, ERR_INVALID, "", "decimal must be point or comma");
}

static bool choose_table_options(struct mapping *mapping, const char *decimal, struct error *err)
{
    const char **expected;
    if (!ARENA_NEW(mapping->arena, expected, mapping->feed_count + 1, err))
        return false;
    for (size_t i = 0; i < mapping->feed_count; i++) {
        const struct feed *feed = &mapping->feeds[i];
        expected[i] = feed->column_name ? feed->column_name : feed->name;
    }
    mapping->table_options.expected = expected;
    return mapping_decimal(decimal, &mapping->table_options.decimal, err);
}

struct mapping *mapping_open(const struct model *model, const struct mapping_options *options,
                             const json_t *vocabulary, struct arena *arena, struct error *err)
{
    struct mapping *mapping;
    struct feed *feeds;
    const size_t count = FEED_INPUTS + model->input_count;
    if (!ARENA_NEW(arena, mapping, 1, err) || !ARENA_NEW(arena, feeds, count, err))
        return NULL;
    *mapping = (struct mapping){model, vocabulary, arena, feeds, count};
    feeds[FEED_SUBJECT].name = "subject";
    feeds[FEED_USER].name = "user";
    for (size_t i = 0; i < model->input_count; i++)
        feeds[FEED_INPUTS + i] = (struct feed){model->inputs[i].name, &model->inputs[i]};
    const bool read = add_each(mapping, options->columns, add_column, err) &&
                      add_each(mapping, options->constants, add_constant, err) &&
                      add_each(mapping, options->values, add_value, err) &&
                      add_each(mapping, options->missing, add_missing, err) &&
                      choose_table_options(mapping, options->decimal, err);
    return read ? mapping : NULL;
}

struct table_options mapping_table_options(const struct mapping *mapping)
{
    return mapping->table_options;
}

#include "core/train/refit/inherit.h"

#include "core/base/member.h"
#include "core/model/lexer.h"

#include <math.h>

struct heir {
    struct refit *refit;
    const struct model *source;
    json_t *members;
    bool new_equation, same_band_names;
    bool failed; /* for want of memory */
};

/* Takes over `value`, which is NULL if it could not be made. */
static void set(struct heir *heir, json_t *object, const char *key, json_t *value)
{
    heir->failed |= json_object_set_new(object, key, value) != 0;
}

static void append(struct heir *heir, json_t *array, json_t *value)
{
    heir->failed |= json_array_append_new(array, value) != 0;
}

static bool mentions(const char *expression, const char *name, size_t length)
{
    for (struct token token = token_at(expression);
         token.kind != TOKEN_END && token.kind != TOKEN_BAD; token = token_at(token.end))
        if (token.kind == TOKEN_NAME && token.length == length &&
            memcmp(token.text, name, length) == 0)
            return true;
    return false;
}

static bool mentions_word(const char *expression, const char *name)
{
    return mentions(expression, name, strlen(name));
}

/* A threshold of risk is a decision, and outlives a refit that measures the same risk. */
static bool bands_still_hold(const struct heir *heir)
{
    const struct outputs *outputs = &heir->refit->outputs;
    const struct output_plan *plan = &outputs->plan;
    const struct output *of =
        model_output(heir->source, member_text(heir->source->document, "bands.of"));
    if (of && strcmp(of->name, "relative_risk") == 0)
        return plan->prevalence > 0;
    const double years = plan->year_count ? plan->years[plan->year_count - 1] : plan->horizon_years;
    return of && strcmp(of->name, "probability") == 0 && of->type == OUTPUT_ABSOLUTE_RISK &&
           (plan->prevalence || plan->representative || plan->year_count) &&
           years == of->horizon_years;
}

static void settle_bands(struct heir *heir)
{
    const struct band_plan *plan = &heir->refit->plan.bands;
    const struct bands *own = &heir->source->bands;
    if (!plan->count) {
        heir->same_band_names = own->count && bands_still_hold(heir);
        if (own->count && !heir->same_band_names) {
            json_object_del(heir->members, "bands");
            training_note(heir->refit->training,
                          "The bands of %s were set for another score, and are left out. Give "
                          "--cuts, or refit this model's cuts.",
                          heir->source->name);
        }
        return;
    }
    const char *of = heir->new_equation ? "probability"
                     : own->count       ? member_text(heir->source->document, "bands.of")
                                        : heir->source->outputs[heir->source->primary].name;
    json_t *bands = json_pack("{s:s, s:[], s:[]}", "of", of, "cuts", "names");
    heir->same_band_names = plan->count == own->count;
    for (size_t i = 0; i < plan->count; i++) {
        if (i)
            append(heir, json_object_get(bands, "cuts"), json_real(plan->cuts[i - 1]));
        append(heir, json_object_get(bands, "names"), json_string(plan->names[i]));
        heir->same_band_names = heir->same_band_names && !strcmp(plan->names[i], own->names[i]);
    }
    set(heir, heir->members, "bands", bands);
}

static bool is_outdated(const struct heir *heir, const json_t *warning)
{
    const char *when = member_text(warning, "when");
    for (size_t i = 0; heir->new_equation && i < heir->source->output_count; i++)
        if (mentions_word(when, heir->source->outputs[i].name))
            return true;
    return mentions_word(when, "linear") ||
           (mentions_word(when, "band") && !heir->same_band_names) ||
           (json_is_true(member_at(warning, "withholds_band")) &&
            !json_object_get(heir->members, "bands"));
}

/* The only value that these people have of the warning's input, or NULL. */
static const char *only_value(const struct heir *heir, const json_t *warning)
{
    const struct input *input = model_input(heir->source, member_text(warning, "input"));
    const struct spread *spread =
        input ? &heir->refit->spreads[input - heir->source->inputs] : NULL;
    return input && input->values && spread->min == spread->max ? input->values[(size_t)spread->min]
                                                                : NULL;
}

/* The source had no band for any of these people, as when they were measured on another platform.
 * What is estimated on them is for nobody else, so the rule turns round. */
static void reverse(struct heir *heir, json_t *warning, const char *value)
{
    const char *input = member_text(warning, "input");
    struct buffer when = {0};
    spell_comparison(&when, input, "!=", value);
    set(heir, warning, "when", when.failed ? NULL : json_stringn(when.data, when.size));
    buffer_close(&when);
    set(heir, warning, "detail",
        json_sprintf("The %s were estimated only on patients whose %s is %s.",
                     heir->new_equation ? "weights" : "cuts", input, value));
    if (!heir->new_equation)
        return;
    json_object_del(warning, "code");
    json_object_del(warning, "withholds_band");
    if (!json_object_get(heir->members, "not_applicable"))
        set(heir, heir->members, "not_applicable", json_array());
    append(heir, json_object_get(heir->members, "not_applicable"), json_incref(warning));
    const struct place checks = {json_object_get(heir->members, "checks")};
    for (struct place check = {0}; place_next(&checks, &check);)
        set(heir, json_object_get(check.json, "inputs"), input, json_string(value));
    if (json_object_get(heir->members, "example"))
        set(heir, json_object_get(heir->members, "example"), input, json_string(value));
}

static void settle_warnings(struct heir *heir)
{
    const struct refit *refit = heir->refit;
    json_t *warnings = json_object_get(heir->members, "warnings");
    const size_t implied = heir->source->warnings.count - json_array_size(warnings);
    for (size_t i = json_array_size(warnings); i--;) {
        json_t *warning = json_array_get(warnings, i);
        const char *value = only_value(heir, warning);
        if (value && refit->warned[implied + i] == refit->data.rows &&
            json_is_true(member_at(warning, "withholds_band"))) {
            reverse(heir, warning, value);
            if (heir->new_equation)
                json_array_remove(warnings, i);
        } else if (is_outdated(heir, warning)) {
            training_note(refit->training, "The warning %s of %s no longer fits, and is left out.",
                          member_text(warning, "code"), heir->source->name);
            json_array_remove(warnings, i);
        }
    }
}

static void set_studied(struct heir *heir, const struct input *input, const struct spread *spread)
{
    json_t *declaration = json_object_get(json_object_get(heir->members, "inputs"), input->name);
    if (spread->min > spread->max || input->type == INPUT_BOOLEAN ||
        (input->values && input->max >= 64))
        return;
    json_object_del(declaration, "studied");
    if (input->optional)
        json_object_del(declaration, "assumes");
    if (!input->values) {
        set(heir, declaration, "studied", json_pack("[ff]", spread->min, spread->max));
    } else if (__builtin_popcountll(spread->levels) <= input->max) {
        json_t *seen = json_array();
        for (size_t level = 0; input->values[level]; level++)
            if (spread->levels >> level & 1)
                append(heir, seen, json_string(input->values[level]));
        set(heir, declaration, "studied", seen);
    }
}

/* Whether any text in `json` mentions the name, leaving out the prose of inputs and rules. */
static bool is_used(const json_t *json, const struct token *name)
{
    static const char *const expressions[] = {"value",    "when",          "derived",
                                              "estimate", "percentile_of", "interaction"};
    for (size_t i = 0; i < COUNT_OF(expressions); i++)
        if (mentions(member_text(json, expressions[i]), name->text, name->length))
            return true;
    const struct place whole = {(json_t *)json};
    for (struct place part = {0}; place_next(&whole, &part);)
        if (is_used(part.json, name))
            return true;
    return false;
}

static bool is_needed(const struct heir *heir, const char *key)
{
    const struct token name = token_at(key);
    const struct place definitions = {json_object_get(heir->members, "definitions")};
    for (struct place other = {0}; place_next(&definitions, &other);)
        if (mentions(json_string_value(other.json), name.text, name.length))
            return true;
    return is_used(heir->members, &name) ||
           is_used(member_at(heir->source->document, "terms"), &name);
}

/* Those that served only the source's outputs may hold its numbers, or name what has gone. */
static bool remove_unused(struct heir *heir, const char *member)
{
    json_t *container = json_object_get(heir->members, member), *value;
    const size_t before = json_object_size(container);
    const char *key;
    void *next;
    json_object_foreach_safe (container, next, key, value) {
        if (!is_needed(heir, key))
            json_object_del(container, key);
    }
    return json_object_size(container) < before;
}

static void make_way_for_equation(struct heir *heir)
{
    json_object_del(heir->members, "outputs");
    json_object_del(heir->members, "assumes");
    /* A multinomial model's is of its classes' probabilities, which stay. */
    if (!heir->source->equation.combination)
        json_object_del(heir->members, "covariance");
    for (const char *const *sentence = heir->source->assumes; *sentence; sentence++)
        training_note(heir->refit->training, "Replies no longer say what %s assumes: %s",
                      heir->source->name, *sentence);
    for (size_t i = 0; i < heir->source->input_count; i++)
        set_studied(heir, &heir->source->inputs[i], &heir->refit->spreads[i]);
    if (heir->refit->plan.as_whole)
        return;
    json_object_del(heir->members, "intercept");
    json_object_del(heir->members, "terms");
    for (bool shrank = true; shrank;)
        shrank = remove_unused(heir, "definitions");
    remove_unused(heir, "tables");
}

json_t *refit_inherit(struct refit *refit, struct error *err)
{
    static const char *const own[] = {"format", "name",     "title", "kind",
                                      "about",  "variants", "genes", "pathways"};
    const struct model *source = refit->plan.source;
    struct heir heir = {refit, source, json_deep_copy(source->document),
                        refit->plan.part != REFIT_CUTS};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        json_object_del(heir.members, own[i]);
    const struct place checks = {json_object_get(heir.members, "checks")};
    for (struct place check = {0}; place_next(&checks, &check);)
        json_object_del(check.json, "band");
    if (heir.members) {
        settle_bands(&heir);
        settle_warnings(&heir);
    }
    if (heir.members && heir.new_equation)
        make_way_for_equation(&heir);
    if (heir.members && !heir.failed)
        return heir.members;
    json_decref(heir.members);
    fail_memory(err);
    return NULL;
}

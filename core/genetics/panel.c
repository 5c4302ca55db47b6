#include "core/genetics/panel.h"

#include "core/genetics/implied.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

/* A record of another ALT at a variant's site, split off from it. What that ALT takes is not left
 * for the reference allele, although the variant's own record counts it so. */
struct third {
    struct third *next;
    size_t variant;
    struct call_row reference;
    bool by_position;
};

/* A few ids move between releases of dbSNP, but on a wrong build nearly all do. */
enum { AGREEING_FOR_EACH_THAT_DIFFERS = 10 };

bool panel_open(struct panel *panel, const struct genetics *genetics,
                const struct genotype_options *options, size_t sample_count, size_t budget,
                struct error *err)
{
    *panel = (struct panel){genetics,
                            *options,
                            sample_count,
                            .placing = PLACING_UNKNOWN_BUILD,
                            .arena.budget = budget,
                            .passing.budget = budget};
    return ARENA_NEW(&panel->arena, panel->links, genetics->variants.count, err) &&
           ARENA_NEW(&panel->arena, panel->scratch, sample_count, err);
}

void panel_close(struct panel *panel)
{
    arena_close(&panel->arena);
    arena_close(&panel->passing);
}

static struct call_row row_of(const struct link *link)
{
    return (struct call_row){link->data, link->form};
}

static void set_row(struct link *link, struct call_row row)
{
    link->data = row.data;
    link->form = (uint8_t)row.form;
}

static bool keep_scratch(struct panel *panel, struct link *link, struct error *err)
{
    struct call_row row;
    if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, &row, err))
        return false;
    set_row(link, row);
    return true;
}

static bool merge_duplicate(struct panel *panel, struct link *link, struct call_row again,
                            struct error *err)
{
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        const uint16_t a = row_dosage(row_of(link), sample), b = row_dosage(again, sample);
        panel->scratch[sample] = a == DOSAGE_MISSING             ? b
                                 : b == DOSAGE_MISSING || a == b ? a
                                                                 : DOSAGE_CONFLICT;
    }
    return keep_scratch(panel, link, err);
}

/* A .bim does not say which allele is the reference: it is the one that split records share. */
static bool could_be_reference(const struct alleles *alleles, size_t allele)
{
    return alleles->first_is_reference ? allele == 0 : alleles->listed && allele < alleles->count;
}

/* A SNP can share its record with an indel or a longer substitution, which has one of the SNP's
 * bases first and so counts as that. To an indel, a substitution is still the reference. */
static bool counts_as(const struct variant *variant, const struct alleles *alleles, size_t allele,
                      size_t effect)
{
    const struct slice own = alleles->items[allele], wanted = alleles->items[effect];
    if (variant_is_snp(variant))
        return own.length && strncasecmp(own.text, wanted.text, 1) == 0;
    return alleles_are_indel(variant) && could_be_reference(alleles, effect) &&
           own.length == wanted.length && !slice_is(own, "*");
}

static bool count_effect(struct panel *panel, const struct variant *variant,
                         const struct site *site, size_t effect, struct call_row *row,
                         struct error *err)
{
    if (!site->count(site, effect, &panel->arena, row, err))
        return false;
    for (size_t i = 0; site->alleles.count > 2 && i < site->alleles.count; i++) {
        struct call_row more;
        if (i == effect || !counts_as(variant, &site->alleles, i, effect))
            continue;
        arena_reset(&panel->passing);
        if (!site->count(site, i, &panel->passing, &more, err))
            return false;
        for (size_t sample = 0; sample < panel->sample_count; sample++) {
            const int own = row_dosage(*row, sample), sum = own + row_dosage(more, sample);
            panel->scratch[sample] = (uint16_t)(own > DOSAGE_TWO ? own : MIN(sum, DOSAGE_TWO));
        }
        if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, row, err))
            return false;
    }
    return true;
}

/* Once trimmed, the indels of one site each spell the reference in their own way, and what a
 * deletion leaves is spelled as an insertion's reference. */
static size_t shared_allele(const struct variant *variant, const struct alleles *alleles)
{
    if (alleles_are_indel(variant) && alleles->first_is_reference)
        return 0;
    if (alleles_are_indel(variant) && variant->reference != REFERENCE_EFFECT)
        return alleles->count;
    return alleles_find(alleles, slice_of(variant->effect));
}

/* Whether a record has an ALT that takes copies from the shared allele. */
static bool has_third(const struct variant *variant, const struct alleles *alleles, size_t shared)
{
    bool substitutes = alleles->count > 1, resizes = false;
    for (size_t i = 0; i < alleles->count; i++) {
        substitutes &= alleles->items[i].length == 1;
        resizes |= i != shared && !counts_as(variant, alleles, i, shared);
    }
    return alleles_are_indel(variant) ? resizes : substitutes;
}

static bool note_third(struct panel *panel, size_t index, const struct variant *variant,
                       const struct site *site, bool by_position, struct error *err)
{
    const struct alleles *alleles = &site->alleles;
    const size_t shared = shared_allele(variant, alleles);
    if (site->filtered || !could_be_reference(alleles, shared) ||
        !has_third(variant, alleles, shared))
        return true;
    struct third *third;
    if (!ARENA_NEW(&panel->arena, third, 1, err))
        return false;
    *third = (struct third){panel->thirds, index, .by_position = by_position};
    panel->thirds = third;
    return count_effect(panel, variant, site, shared, &third->reference, err);
}

/* Where a variant has only its effect allele, this tells a split record from a repeated one. */
static char base_beside(const struct variant *variant, const struct alleles *alleles, size_t effect)
{
    if (variant->other || alleles->count != 2 || !could_be_reference(alleles, effect))
        return 0;
    const struct slice beside = alleles->items[!effect];
    return (char)(beside.length == 1 ? toupper((unsigned char)*beside.text) : 0);
}

static enum call_state state_of(const struct panel *panel, const struct variant *variant,
                                const struct site *site, size_t *effect)
{
    if (site->alleles.count == 0)
        return CALL_NO_CALL;
    const enum match match = alleles_match(variant, &site->alleles, effect);
    const bool autosomal = variant->chromosome && variant->chromosome < CHROMOSOME_X;
    if (match == MATCH_NONE || (site->haploid && autosomal))
        return CALL_MISMATCH;
    if (site->filtered)
        return CALL_FILTERED;
    if (match == MATCH_AMBIGUOUS && !panel->options.plus_strand)
        return CALL_AMBIGUOUS;
    return match == MATCH_FLIPPED ? CALL_FLIPPED : CALL_MATCHED;
}

/* Where indels are written as I and D, bases at an indel's position are another variant's. */
static bool is_snp_beside(const struct variant *variant, const struct site *site)
{
    bool is_snp = site->codes_indels && !variant_is_snp(variant);
    for (size_t i = 0; is_snp && i < site->alleles.count; i++)
        is_snp =
            site->alleles.items[i].length == 1 && strchr("ACGTacgt", *site->alleles.items[i].text);
    return is_snp;
}

/* Split from a gVCF's record, the catch-all ALT has 0/0 whatever the other ALTs have. */
static bool is_remainder(const struct site *site)
{
    return site->surveyed && site->alleles.count == 1 && !site->end;
}

static bool link_site(struct panel *panel, size_t index, const struct site *site, bool by_position,
                      struct error *err)
{
    const struct variant variant = variant_set_get(&panel->genetics->variants, index);
    struct link *link = &panel->links[index];
    if (by_position && is_snp_beside(&variant, site))
        return true;
    size_t effect = 0;
    const enum call_state state = state_of(panel, &variant, site, &effect);
    panel->expected = index + 1;
    ++*(state == CALL_MISMATCH ? &panel->misfits : &panel->fits);
    if (!call_is_used(state)) {
        if (!call_is_used(link->state) && state > link->state)
            *link = (struct link){.state = (uint8_t)state, .by_position = by_position};
        return state != CALL_MISMATCH || note_third(panel, index, &variant, site, by_position, err);
    }
    const char beside = base_beside(&variant, &site->alleles, effect);
    if (beside && link->beside && beside != link->beside)
        return note_third(panel, index, &variant, site, by_position, err);
    struct call_row row;
    if (!count_effect(panel, &variant, site, effect, &row, err))
        return false;
    const bool remainder = is_remainder(site);
    if (call_is_used(link->state) && remainder && !link->is_remainder)
        return true;
    if (call_is_used(link->state) && remainder == link->is_remainder) {
        link->by_position |= by_position;
        return merge_duplicate(panel, link, row, err);
    }
    *link = (struct link){row.data,
                          (uint8_t)row.form,
                          (uint8_t)state,
                          by_position,
                          could_be_reference(&site->alleles, effect),
                          beside,
                          remainder};
    return true;
}

static bool has_any_id(const struct variant_set *set, size_t index, struct slice ids)
{
    while (ids.text) {
        const struct variant_key key = key_of_id(slice_cut(&ids, ';'));
        if (variant_has_key(set, index, &key))
            return true;
    }
    return false;
}

/* Only SNPs count, since an indel has more than one way to be placed. */
static void weigh_build(struct panel *panel, size_t index, const struct site *site,
                        const struct variant_key *place)
{
    const struct variant_set *set = &panel->genetics->variants;
    if (!place || !set->items[index].positions[place->index])
        return;
    if (variant_has_key(set, index, place)) {
        panel->agree++;
        return;
    }
    const struct variant variant = variant_set_get(set, index);
    bool is_snp = variant_is_snp(&variant);
    for (size_t i = 0; i < site->alleles.count; i++)
        is_snp &= site->alleles.items[i].length == 1;
    panel->differ += is_snp;
}

/* Files are mostly in the model's order. A site that is wholly the next variant's, and can be no
 * other's, needs no look-up, each of which would wait for memory. */
static bool is_expected(const struct panel *panel, const struct site *site,
                        const struct variant_key *place, bool *by_id)
{
    const struct variant_set *set = &panel->genetics->variants;
    const size_t next = panel->expected;
    if (next == set->count || set->items[next].shared)
        return false;
    const struct variant_key id = key_of_id(site->ids);
    *by_id = variant_has_key(set, next, &id);
    if (place && !variant_has_key(set, next, place))
        return false;
    return *by_id || (place && (!site->ids.length || !set->indexes[INDEX_BY_ID].slots));
}

static bool link_by_keys(struct panel *panel, const struct site *site,
                         const struct variant_key *place, struct error *err)
{
    const struct variant_set *set = &panel->genetics->variants;
    bool by_id;
    if (is_expected(panel, site, place, &by_id)) {
        panel->agree += by_id && place;
        return link_site(panel, panel->expected, site, !by_id, err);
    }
    size_t index;
    for (struct slice ids = site->ids; ids.length;) {
        const struct variant_key key = key_of_id(slice_cut(&ids, ';'));
        for (size_t cursor = 0; variant_set_next(set, &key, &cursor, &index);) {
            weigh_build(panel, index, site, place);
            if (!link_site(panel, index, site, false, err))
                return false;
        }
    }
    for (size_t cursor = 0; place && variant_set_next(set, place, &cursor, &index);)
        if (!has_any_id(set, index, site->ids) && !link_site(panel, index, site, true, err))
            return false;
    return true;
}

bool panel_add(struct panel *panel, const struct site *site, enum build build, struct error *err)
{
    const struct variant_set *set = &panel->genetics->variants;
    const struct variant_key position = key_of_position(build, site->chromosome, site->position);
    const bool placed =
        (int)build < BUILD_COUNT && set->indexes[build].slots && site->chromosome && site->position;
    const struct variant_key *place = placed ? &position : NULL;
    return link_by_keys(panel, site, place, err) &&
           (!place || !site_implies(site, &panel->options) || implied_add(panel, site, build, err));
}

static bool subtract_third(struct panel *panel, const struct third *third, struct error *err)
{
    struct link *link = &panel->links[third->variant];
    if (!call_is_used(link->state) || !link->could_be_reference ||
        (third->by_position && panel->placing == PLACING_CONTRADICTED))
        return true;
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        const int own = row_dosage(row_of(link), sample);
        const int reference = row_dosage(third->reference, sample);
        const int left = own + reference - DOSAGE_TWO;
        panel->scratch[sample] = (uint16_t)(own > DOSAGE_TWO || reference > DOSAGE_TWO ? own
                                            : left < -DOSAGE_ROUNDING ? DOSAGE_CONFLICT
                                                                      : MAX(left, 0));
    }
    return keep_scratch(panel, link, err);
}

bool panel_finish(struct panel *panel, enum build build, struct error *err)
{
    const struct variant_set *set = &panel->genetics->variants;
    if (panel->differ * AGREEING_FOR_EACH_THAT_DIFFERS > panel->agree)
        panel->placing = PLACING_CONTRADICTED;
    else if (build != BUILD_UNKNOWN && panel->placing != PLACING_CONTRADICTED)
        panel->placing = build != BUILD_OTHER && set->indexes[build].slots ? (enum placing)build
                                                                           : PLACING_OTHER_BUILD;
    for (size_t i = 0; panel->placing == PLACING_CONTRADICTED && i < set->count; i++)
        if (panel->links[i].by_position)
            panel->links[i] = (struct link){0};
    for (const struct third *third = panel->thirds; third; third = third->next)
        if (!subtract_third(panel, third, err))
            return false;
    /* Without positions, a site that is there under no id would pass for absent. */
    return (int)panel->placing >= BUILD_COUNT || implied_finish(panel, build, err);
}

bool panel_set(struct panel *panel, size_t variant, uint16_t dosage, struct error *err)
{
    panel->scratch[0] = dosage;
    panel->links[variant].state = CALL_MATCHED;
    return keep_scratch(panel, &panel->links[variant], err);
}

struct call panel_call(const struct panel *panel, size_t variant, size_t sample)
{
    const struct link *link = &panel->links[variant];
    if (!call_is_used(link->state))
        return (struct call){0, link->state};
    const uint16_t dosage = row_dosage(row_of(link), sample);
    if (dosage <= DOSAGE_TWO)
        return (struct call){dosage, link->state};
    return (struct call){0, dosage == DOSAGE_CONFLICT ? CALL_CONFLICT
                            : dosage == DOSAGE_OTHER  ? CALL_MISMATCH
                                                      : CALL_NO_CALL};
}

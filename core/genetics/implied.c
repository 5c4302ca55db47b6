#include "core/genetics/implied.h"

#include <ctype.h>
#include <stdlib.h>

/* In a repeat, one indel can be written at any of its units. Few repeats are longer than this. */
enum { INDEL_REACH = 100 };

/* Even a biobank's VCF has under 100 records within reach of a site. */
enum { MOST_VISITS_EACH = 256, ALWAYS_VISITED = 1 << 20 };

/* What the records about a variant come to. */
struct cover {
    const void *changed; /* a call_row of copies that differ from the reference's; or NULL */
    uint8_t form, reference;
    bool called; /* a record vouches for it, with no word from the caller */
    bool filtered, obscured;
};

struct implied {
    uint32_t *order; /* the variants, by position */
    size_t cursor, visits;
    struct cover *covers;
};

/* What one allele of a record does to a variant's count. */
enum bearing { KEEPS, CHANGES, OBSCURES };

/* A record, and a variant within its reach. */
struct meeting {
    const struct site *site;
    struct variant variant;
    int64_t offset; /* of the variant from the record's start */
    bool is_snp;
};

struct ordering {
    const struct variant_set *set;
    enum build build;
};

static uint64_t place_of(const struct ordering *by, uint32_t variant)
{
    const struct packed_variant *packed = &by->set->items[variant];
    return (uint64_t)packed->chromosome << 32 | packed->positions[by->build];
}

static int compare_places(const void *a, const void *b, void *by)
{
    const uint64_t first = place_of(by, *(const uint32_t *)a);
    const uint64_t second = place_of(by, *(const uint32_t *)b);
    return (first > second) - (first < second);
}

static bool open_implied(struct panel *panel, struct ordering *by, struct error *err)
{
    const size_t count = by->set->count;
    if (!ARENA_NEW(&panel->arena, panel->implied, 1, err) ||
        !ARENA_NEW(&panel->arena, panel->implied->order, count, err) ||
        !ARENA_NEW(&panel->arena, panel->implied->covers, count, err))
        return false;
    bool sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        panel->implied->order[i] = i;
        sorted &= !i || place_of(by, i - 1) <= place_of(by, i);
    }
    if (!sorted)
        qsort_r(panel->implied->order, count, sizeof *panel->implied->order, compare_places, by);
    return true;
}

/* The first variant at or past a place. In a sorted file it is mostly the last one found. */
static size_t seek(struct implied *implied, const struct ordering *by, uint64_t place)
{
    size_t low = implied->cursor, high = low;
    if (low && place_of(by, implied->order[low - 1]) >= place)
        low = 0;
    else if (low < by->set->count && place_of(by, implied->order[low]) < place)
        high = by->set->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (place_of(by, implied->order[middle]) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return implied->cursor = low;
}

static int64_t span_of(const struct site *site)
{
    return site->end > site->position ? (int64_t)site->end - site->position + 1
                                      : (int64_t)site->alleles.items[0].length;
}

static bool is_inside(const struct meeting *meeting)
{
    return meeting->offset >= 0 && meeting->offset < span_of(meeting->site);
}

/* The base that an allele has at a SNP, or 0 if that cannot be told. An indel keeps its first. */
static int base_in(const struct meeting *meeting, size_t allele)
{
    const struct slice own = meeting->site->alleles.items[allele];
    const struct slice reference = meeting->site->alleles.items[0];
    const size_t at = (size_t)meeting->offset;
    const int base = at < own.length ? toupper((unsigned char)own.text[at]) : 0;
    const bool aligned =
        own.length == reference.length ||
        (!at && reference.length && base == toupper((unsigned char)*reference.text));
    return aligned && base && strchr("ACGT", base) ? base : 0;
}

static int64_t bases_in(const char *allele)
{
    return *allele == '-' ? 0 : (int64_t)strlen(allele);
}

/* Without the genome there is no proving two spellings to be one indel, so any that could be the
 * variant obscures it. */
static bool could_be_variant(const struct meeting *meeting, size_t allele)
{
    const struct variant *variant = &meeting->variant;
    const struct slice *items = meeting->site->alleles.items;
    const int64_t own = llabs((int64_t)items[allele].length - (int64_t)items[0].length);
    if (!variant->other || strchr("ID", *variant->effect))
        return own != 0 || is_inside(meeting);
    const int64_t effect = bases_in(variant->effect), other = bases_in(variant->other);
    const int64_t wanted = llabs(effect - other), longer = effect > other ? effect : other;
    const bool overlaps = meeting->offset < span_of(meeting->site) && -meeting->offset < longer;
    return (own && own == wanted) || (overlaps && (own || !wanted));
}

static enum bearing bearing_of(const struct meeting *meeting, size_t allele)
{
    if (!meeting->is_snp)
        return could_be_variant(meeting, allele) ? OBSCURES : KEEPS;
    const int base = base_in(meeting, allele), effect = (unsigned char)*meeting->variant.effect;
    if (base && (base == effect) == (base_in(meeting, 0) == effect))
        return KEEPS;
    return base && !meeting->site->filtered ? CHANGES : OBSCURES;
}

static bool is_own_base(const struct variant *variant, int base)
{
    return base == *variant->effect || !variant->other || base == *variant->other;
}

/* Two records that both change a sample may be one written twice. */
static uint16_t joined(uint16_t a, uint16_t b)
{
    if (!a || !b || a > DOSAGE_TWO || b > DOSAGE_TWO)
        return a > b ? a : b;
    return DOSAGE_CONFLICT;
}

/* Adds one allele's part to panel->scratch. Allele 0 adds only the calls that are missing. */
static bool add_allele(struct panel *panel, const struct site *site, size_t allele,
                       enum bearing bearing, struct error *err)
{
    struct call_row row;
    arena_reset(&panel->passing);
    if (!site->count(site, allele, &panel->passing, &row, err))
        return false;
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        uint16_t dosage = row_dosage(row, sample);
        if (dosage <= DOSAGE_TWO && bearing != CHANGES)
            dosage = dosage && bearing == OBSCURES ? DOSAGE_OTHER : 0;
        panel->scratch[sample] = joined(panel->scratch[sample], dosage);
    }
    return true;
}

static bool add_calls(struct panel *panel, const struct meeting *meeting, struct cover *cover,
                      struct error *err)
{
    const struct site *site = meeting->site;
    struct call_row row = {cover->changed, cover->form};
    for (size_t sample = 0; sample < panel->sample_count; sample++)
        panel->scratch[sample] = row.data ? row_dosage(row, sample) : 0;
    if (!add_allele(panel, site, 0, KEEPS, err))
        return false;
    for (size_t allele = 1; allele < site->alleles.count; allele++) {
        const enum bearing bearing = bearing_of(meeting, allele);
        if (bearing != KEEPS && !add_allele(panel, site, allele, bearing, err))
            return false;
        cover->obscured |= bearing != KEEPS;
        cover->called |=
            bearing == CHANGES && is_own_base(&meeting->variant, base_in(meeting, allele));
    }
    if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, &row, err))
        return false;
    cover->changed = row.data;
    cover->form = (uint8_t)row.form;
    return true;
}

static bool is_open(const struct link *link)
{
    return link->state == CALL_ABSENT || link->state == CALL_MISMATCH;
}

static bool meet(struct panel *panel, const struct site *site, size_t index, int64_t offset,
                 struct error *err)
{
    struct cover *cover = &panel->implied->covers[index];
    const struct variant variant = variant_set_get(&panel->genetics->variants, index);
    const struct meeting meeting = {site, variant, offset, variant_is_snp(&variant)};
    const bool inside = is_inside(&meeting);
    bool bears = inside;
    for (size_t allele = 1; !meeting.is_snp && allele < site->alleles.count; allele++)
        bears |= could_be_variant(&meeting, allele);
    if (!bears)
        return true;
    const int base = meeting.is_snp ? base_in(&meeting, 0) : 0;
    if (base && !is_own_base(&variant, base)) {
        if (panel->links[index].state == CALL_ABSENT)
            panel->links[index] = (struct link){.state = CALL_MISMATCH, .by_position = true};
        return true;
    }
    if (base)
        cover->reference = base == *variant.effect ? REFERENCE_EFFECT : REFERENCE_OTHER;
    if (inside && site->surveyed)
        *(site->filtered ? &cover->filtered : &cover->called) = true;
    return add_calls(panel, &meeting, cover, err);
}

bool implied_add(struct panel *panel, const struct site *site, enum build build, struct error *err)
{
    struct ordering by = {&panel->genetics->variants, build};
    if (!panel->implied && !open_implied(panel, &by, err))
        return false;
    struct implied *implied = panel->implied;
    const int64_t reach = site->alleles.count > 1 ? INDEL_REACH : 0;
    const int64_t first = site->position - reach, end = site->position + span_of(site) + reach;
    const uint64_t chromosome = (uint64_t)site->chromosome << 32;
    for (size_t i = seek(implied, &by, chromosome | (uint64_t)(first > 1 ? first : 1));
         i < by.set->count && place_of(&by, implied->order[i]) < chromosome + (uint64_t)end; i++) {
        const uint32_t index = implied->order[i];
        const int64_t offset = (int64_t)(place_of(&by, index) - chromosome) - site->position;
        if (++implied->visits > ALWAYS_VISITED + MOST_VISITS_EACH * by.set->count)
            return fail(err, ERR_TOO_LARGE, "",
                        "the VCF's records overlap too much: more than %d lie at each variant",
                        MOST_VISITS_EACH);
        if (is_open(&panel->links[index]) && !meet(panel, site, index, offset, err))
            return false;
    }
    return true;
}

/* `unchanged` is a row of no copies. */
static bool settle(struct panel *panel, size_t index, const struct cover *cover,
                   struct call_row unchanged, struct error *err)
{
    struct link *link = &panel->links[index];
    const uint8_t reference =
        cover->reference ? cover->reference : panel->genetics->variants.items[index].reference;
    if (cover->filtered && !cover->called) {
        link->state = CALL_FILTERED;
    } else if (!cover->called && !panel->options.absent_is_reference) {
        link->state = cover->obscured ? CALL_MISMATCH : link->state;
    } else if (reference == REFERENCE_UNKNOWN) {
        link->state = cover->obscured ? CALL_MISMATCH : CALL_UNKNOWN_REFERENCE;
    } else {
        struct call_row row =
            cover->changed ? (struct call_row){cover->changed, cover->form} : unchanged;
        if (reference == REFERENCE_EFFECT &&
            !row_swap(&row, panel->sample_count, &panel->arena, err))
            return false;
        *link = (struct link){row.data, (uint8_t)row.form,
                              cover->called ? CALL_MATCHED : CALL_REFERENCE,
                              .could_be_reference = reference == REFERENCE_EFFECT};
    }
    return true;
}

bool implied_finish(struct panel *panel, enum build build, struct error *err)
{
    static const struct cover bare = {0};
    const struct variant_set *set = &panel->genetics->variants;
    struct call_row unchanged;
    if (!panel->implied && !panel->options.absent_is_reference)
        return true;
    memset(panel->scratch, 0, panel->sample_count * sizeof *panel->scratch);
    if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, &unchanged, err))
        return false;
    for (size_t i = 0; i < set->count; i++) {
        const struct link *link = &panel->links[i];
        if (!is_open(link) || !set->items[i].positions[build])
            continue;
        const struct cover *cover = panel->implied ? &panel->implied->covers[i] : &bare;
        if ((cover->changed || link->state == CALL_ABSENT) &&
            !settle(panel, i, cover, unchanged, err))
            return false;
    }
    return true;
}

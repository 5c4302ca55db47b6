#include "core/genetics/implied.h"

#include "core/genetics/genome_order.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

/* In a repeat, one indel can be written at any of its units. Few repeats are longer than this. */
enum { INDEL_REACH = 100 };

/* Even a biobank's VCF has under 100 records within reach of a site. */
enum { MOST_VISITS_EACH = 256, ALWAYS_VISITED = 1 << 20 };

/* What the records about a variant come to. */
struct cover {
    const void *changed; /* a call_row of copies that differ from the reference's; or NULL */
    uint8_t form, reference;
    bool called;      /* a record vouches for it, with no word from the caller */
    bool substituted; /* a record has its other base */
    bool filtered, obscured;
};

struct implied {
    struct genome_order order;
    size_t visits;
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

static bool open_implied(struct panel *panel, enum build build, struct error *err)
{
    const struct variant_set *set = &panel->genetics->variants;
    return ARENA_NEW(&panel->arena, panel->implied, 1, err) &&
           ARENA_NEW(&panel->arena, panel->implied->covers, set->count, err) &&
           genome_order_open(&panel->implied->order, set, build, &panel->arena, err);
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
        return MAX(a, b);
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
        const uint16_t before = panel->scratch[sample], most = MAX(before, dosage);
        panel->scratch[sample] =
            most > DOSAGE_TWO ? most : (uint16_t)MIN(before + dosage, DOSAGE_TWO);
    }
    return true;
}

static bool add_calls(struct panel *panel, const struct meeting *meeting, struct cover *cover,
                      struct error *err)
{
    const struct site *site = meeting->site;
    struct call_row row = {cover->changed, cover->form};
    memset(panel->scratch, 0, panel->sample_count * sizeof *panel->scratch);
    if (!add_allele(panel, site, 0, KEEPS, err))
        return false;
    for (size_t allele = 1; allele < site->alleles.count; allele++) {
        const enum bearing bearing = bearing_of(meeting, allele);
        if (bearing != KEEPS && !add_allele(panel, site, allele, bearing, err))
            return false;
        cover->obscured |= bearing != KEEPS;
        cover->substituted |=
            bearing == CHANGES && is_own_base(&meeting->variant, base_in(meeting, allele));
    }
    for (size_t sample = 0; row.data && sample < panel->sample_count; sample++)
        panel->scratch[sample] = joined(panel->scratch[sample], row_dosage(row, sample));
    if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, &row, err))
        return false;
    cover->called |= cover->substituted;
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

static bool has_longer_substitution(const struct alleles *alleles)
{
    for (size_t i = 1; alleles->items[0].length > 1 && i < alleles->count; i++)
        if (alleles->items[i].length == alleles->items[0].length)
            return true;
    return false;
}

bool implied_add(struct panel *panel, const struct site *site, enum build build, struct error *err)
{
    if (!panel->implied && !open_implied(panel, build, err))
        return false;
    struct implied *implied = panel->implied;
    const struct variant_set *set = &panel->genetics->variants;
    const bool substitutes = has_longer_substitution(&site->alleles);
    const int64_t reach = site->alleles.count > 1 ? INDEL_REACH : 0;
    const uint32_t first = (uint32_t)MAX(site->position - reach, 1);
    for (size_t i = genome_order_seek(&implied->order, site->chromosome, first); i < set->count;
         i++) {
        const uint32_t index = implied->order.variants[i];
        const int64_t offset = (int64_t)set->items[index].positions[build] - site->position;
        if (set->items[index].chromosome != site->chromosome || offset >= span_of(site) + reach)
            break;
        implied->visits += site->alleles.count - (site->alleles.count > 1);
        if (implied->visits > ALWAYS_VISITED + MOST_VISITS_EACH * set->count)
            return fail(
                err, ERR_TOO_LARGE, "",
                "the VCF's records overlap too much: more than %d alleles lie at each variant",
                MOST_VISITS_EACH);
        if ((substitutes || is_open(&panel->links[index])) &&
            !meet(panel, site, index, offset, err))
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

/* A SNP's own record calls the reference for someone who has it as part of a longer substitution.
 */
static bool amend(struct panel *panel, struct link *link, const struct cover *cover,
                  struct error *err)
{
    struct call_row row = {link->data, link->form};
    const uint16_t unchanged = cover->reference == REFERENCE_EFFECT ? DOSAGE_TWO : 0;
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        const uint16_t own = row_dosage(row, sample);
        const uint16_t changed = row_dosage((struct call_row){cover->changed, cover->form}, sample);
        panel->scratch[sample] = changed == DOSAGE_CONFLICT ? changed
                                 : own == unchanged && changed <= DOSAGE_TWO
                                     ? (uint16_t)abs(own - changed)
                                     : own;
    }
    if (!row_pack(panel->scratch, panel->sample_count, &panel->arena, &row, err))
        return false;
    link->data = row.data;
    link->form = (uint8_t)row.form;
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
        struct link *link = &panel->links[i];
        const struct cover *cover = panel->implied ? &panel->implied->covers[i] : &bare;
        const bool unlisted = set->items[i].positions[build] &&
                              (cover->changed ? is_open(link) : link->state == CALL_ABSENT);
        if (call_is_used(link->state) && cover->changed && cover->substituted &&
            !amend(panel, link, cover, err))
            return false;
        if (unlisted && !settle(panel, i, cover, unchanged, err))
            return false;
    }
    return true;
}

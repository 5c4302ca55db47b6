#include "core/genotype_files/vcf_calls.h"

#include "core/base/number.h"

#include <endian.h>
#include <math.h>

enum { NO_ALLELE = UINT16_MAX, NO_FIELD = INT32_MAX, EVIDENCE_FIELDS = 64 };

static const double rounding = (double)DOSAGE_ROUNDING / DOSAGE_ONE;

/* DS is parsed only at the sites that a model has. */
struct vcf_dosage {
    struct slice text; /* empty if GT is to be used */
    bool haploid;
};

/* Where each is among a sample's fields. */
struct layout {
    size_t genotype, dosage, filter;
    uint64_t evidence; /* a bit for each that is 0 where nothing was read */
};

bool vcf_calls_open(struct vcf_calls *calls, struct reader *reader, struct error *err)
{
    const size_t count = reader->file.sample_count;
    calls->reader = reader;
    return ARENA_NEW(&reader->arena, calls->pairs, count, err) &&
           ARENA_NEW(&reader->arena, calls->codes, count / CODES_PER_BYTE + 1, err) &&
           ARENA_NEW(&reader->arena, calls->dosages, count, err) &&
           ARENA_NEW(&reader->arena, calls->scratch, count, err);
}

/* Callers write 0/0 where no read covers a block, and GATK does so at a joint call's sites too. An
 * imputed call needs no reads. */
static struct layout layout_of(struct slice format, bool hard_calls)
{
    struct layout layout = {NO_FIELD, NO_FIELD, NO_FIELD};
    bool imputed = false;
    if (slice_is(format, "GT"))
        return (struct layout){0, NO_FIELD, NO_FIELD};
    for (size_t i = 0; format.text; i++) {
        const struct slice key = slice_cut(&format, ':');
        imputed |= slice_is(key, "DS");
        if (slice_is(key, "GT"))
            layout.genotype = i;
        else if (slice_is(key, "DS") && !hard_calls)
            layout.dosage = i;
        else if (slice_is(key, "FT"))
            layout.filter = i;
        else if (i < EVIDENCE_FIELDS &&
                 (slice_is(key, "DP") || slice_is(key, "MIN_DP") || slice_is(key, "GQ")))
            layout.evidence |= (uint64_t)1 << i;
    }
    layout.evidence = imputed ? 0 : layout.evidence;
    return layout;
}

static bool is_bar(char sign)
{
    return sign == '/' || sign == '|';
}

/* Gives the first two alleles, and returns how many there are; or -1 if it is no genotype. */
static int parse_genotype(struct slice text, size_t allele_count, uint16_t pair[2])
{
    const char *at = text.text, *const end = at + text.length;
    int ploidy = 0;
    for (at += at < end && is_bar(*at); at < end; ploidy++) {
        const char *start = at;
        size_t allele = 0;
        while (at < end && *at >= '0' && *at <= '9' && allele < allele_count)
            allele = 10 * allele + (size_t)(*at++ - '0');
        const bool unknown = at == start && *at == '.';
        at += unknown;
        if (at == start || allele >= allele_count || (at < end && (!is_bar(*at) || ++at == end)))
            return -1;
        if (ploidy < 2)
            pair[ploidy] = unknown ? NO_ALLELE : (uint16_t)allele;
    }
    return ploidy;
}

static bool ends_field(char sign)
{
    return sign == ':' || sign == '\t';
}

/* Whether a call of 0/0 has a 0 in a field of evidence. The column ends with a tab. */
static bool is_unread(const struct layout *layout, const char *column, const uint16_t pair[2])
{
    for (uint64_t fields = pair[0] || pair[1] ? 0 : layout->evidence; fields; fields >>= 1) {
        if (fields & 1 && column[0] == '0' && ends_field(column[1]))
            return true;
        while (!ends_field(*column))
            column++;
        if (*column++ == '\t')
            break;
    }
    return false;
}

/* One allele alone is a call only where people can have one copy. There, a dosage without GT could
 * be out of one copy or of two, so it is not used. */
static bool read_sample(struct vcf_calls *calls, const struct layout *layout, struct slice column,
                        size_t sample, bool autosomal, struct error *err)
{
    struct slice genotype = slice_of(NULL), dosage = genotype, filter = genotype;
    const char *const start = column.text;
    for (size_t i = 0; column.text; i++) {
        const struct slice field = slice_cut(&column, ':');
        genotype = i == layout->genotype ? field : genotype;
        dosage = i == layout->dosage ? field : dosage;
        filter = i == layout->filter ? field : filter;
    }
    uint16_t *pair = calls->pairs[sample];
    pair[0] = pair[1] = NO_ALLELE;
    const int ploidy = parse_genotype(genotype, calls->allele_count, pair);
    if (ploidy < 0)
        return reader_fail(calls->reader, err,
                           "the GT of sample %zu must be allele indexes from 0 to %zu, such as 0/0",
                           calls->reader->first_column + sample + 1, calls->allele_count - 1);
    const bool haploid = ploidy == 1 && pair[0] != NO_ALLELE;
    if (haploid)
        pair[1] = pair[0];
    const bool usable = !is_unread(layout, start, pair) && vcf_filter_passes(filter) &&
                        ploidy <= 2 && (autosomal ? !haploid : haploid || ploidy == 2);
    if (!usable)
        pair[0] = NO_ALLELE;
    calls->dosages[sample] = (struct vcf_dosage){usable ? dosage : slice_of(NULL), haploid};
    return true;
}

/* Sets *copies to NaN if DS has no value. */
static bool parse_dosage(const struct vcf_calls *calls, size_t sample, size_t allele,
                         double *copies, struct error *err)
{
    const struct vcf_dosage *dosage = &calls->dosages[sample];
    double total = 0, own = 0;
    size_t count = 1;
    bool valid = true;
    for (struct slice rest = dosage->text; valid && rest.text; count++) {
        const struct slice text = slice_cut(&rest, ',');
        double value = 0;
        if (slice_is(text, ".") || !text.length)
            return true;
        valid = number_parse(text.text, text.length, &value) && value >= -rounding;
        total += value;
        own = count == allele ? value : own;
    }
    if (!valid || total > 2 + rounding)
        return reader_fail(calls->reader, err, "the DS of sample %zu must be from 0 to 2",
                           calls->reader->first_column + sample + 1);
    /* One number for several ALTs does not say whose it is. */
    if (count != calls->allele_count)
        return true;
    const double scale = dosage->haploid && total <= 1 + rounding ? 2 : 1;
    *copies = fmin(fmax(allele ? scale * own : 2 - scale * total, 0), 2);
    return true;
}

static bool count_allele(const struct site *site, size_t allele, struct arena *arena,
                         struct call_row *row, struct error *err)
{
    const struct vcf_calls *calls = site->context;
    const size_t count = calls->reader->file.sample_count, known = site->alleles.count;
    if (calls->has_codes) {
        *row = (struct call_row){arena_copy(arena, calls->codes, count / CODES_PER_BYTE + 1, err),
                                 allele ? ROW_CODES : ROW_SWAPPED};
        return row->data;
    }
    for (size_t sample = 0; sample < count; sample++) {
        const uint16_t first = calls->pairs[sample][0], second = calls->pairs[sample][1];
        calls->scratch[sample] =
            ((first >= known) | (second >= known))
                ? DOSAGE_MISSING
                : (uint16_t)(DOSAGE_ONE * ((first == allele) + (second == allele)));
    }
    for (size_t sample = 0; calls->has_dosages && sample < count; sample++) {
        double copies = NAN;
        if (!parse_dosage(calls, sample, allele, &copies, err))
            return false;
        if (!isnan(copies))
            calls->scratch[sample] = dosage_of(copies);
    }
    return row_pack(calls->scratch, count, arena, row, err);
}

/* Most columns start with two single digits, and nothing else in them matters. Returns the tab that
 * ends such a one, or NULL. */
static const char *read_plain(const char *at, const char *end, size_t allele_count,
                              uint16_t pair[2])
{
    if (end - at < 3)
        return NULL;
    const unsigned first = (unsigned)(at[0] - '0'), second = (unsigned)(at[2] - '0');
    const size_t limit = allele_count < 10 ? allele_count : 10;
    if (first >= limit || second >= limit || !is_bar(at[1]))
        return NULL;
    pair[0] = (uint16_t)first;
    pair[1] = (uint16_t)second;
    return at[3] == '\t' ? at + 3 : at[3] == ':' ? rawmemchr(at + 3, '\t') : NULL;
}

typedef int32_t four_columns __attribute__((vector_size(16)));

/* Four columns such as 0/1, 1|1 or ./., each with its tab. Sets bits of *faults at any other. */
static uint8_t pack_four(const char *at, four_columns *faults)
{
    enum { BAR = 0xff00, LOW_BITS = 0x10001, ZEROS = 0x09300030, DOTS = 0x092e002e };
    four_columns words;
    memcpy(&words, at, sizeof words);
    const four_columns bars = words & BAR, missing = (words & ~BAR) == DOTS;
    const four_columns called = (words & ~(BAR | LOW_BITS)) == ZEROS;
    *faults |= ~((called | missing) & ((bars == '/' << 8) | (bars == '|' << 8)));
    const four_columns copies = (words & 1) + (words >> 16 & 1);
    const four_columns codes = (3 - copies - (copies >> 1)) ^ (missing & (3 ^ CODE_MISSING));
    return (uint8_t)(codes[0] | codes[1] << 2 | codes[2] << 4 | codes[3] << 6);
}

/* A cohort's usual line has one ALT and nothing but such columns. False for any other. */
static bool read_codes(struct vcf_calls *calls, const char *at, size_t size)
{
    const size_t count = calls->reader->file.sample_count, whole = count / CODES_PER_BYTE;
    if (size != count * sizeof(int32_t) || count == 1 || BYTE_ORDER != LITTLE_ENDIAN)
        return false;
    four_columns faults = {0};
    char last[] = "0/0\t0/0\t0/0\t0/0\t";
    uint8_t *codes = calls->codes;
    for (size_t i = 0; i < whole; i++)
        codes[i] = pack_four(at + i * sizeof faults, &faults);
    memcpy(last, at + whole * sizeof faults, size % sizeof faults);
    codes[whole] = pack_four(last, &faults);
    return !(faults[0] | faults[1] | faults[2] | faults[3]);
}

bool vcf_calls_read(struct vcf_calls *calls, struct slice format, const char *samples,
                    struct site *site, struct error *err)
{
    const struct reader *reader = calls->reader;
    const char *at = samples, *const end = reader->line.text + reader->line.length;
    const struct layout layout = layout_of(format, reader->options.hard_calls);
    const bool plain = !layout.genotype && layout.dosage == NO_FIELD && layout.filter == NO_FIELD;
    const bool autosomal = site->chromosome && site->chromosome < CHROMOSOME_X;
    size_t column = 0;
    reader->line.text[reader->line.length] = '\t'; /* so that every column ends alike */
    site->count = count_allele;
    site->context = calls;
    calls->has_dosages = layout.dosage != NO_FIELD;
    calls->has_codes =
        plain && site->alleles.count == 2 && read_codes(calls, at, (size_t)(end - at) + 1);
    if (calls->has_codes)
        return true;
    for (; column < reader->column_count && at <= end; column++) {
        const size_t sample = column - reader->first_column;
        const bool wanted = sample < reader->file.sample_count;
        const char *tab =
            wanted && plain ? read_plain(at, end, calls->allele_count, calls->pairs[sample]) : NULL;
        if (!tab || is_unread(&layout, at, calls->pairs[sample])) {
            tab = rawmemchr(at, '\t');
            if (wanted && !read_sample(calls, &layout, (struct slice){at, (size_t)(tab - at)},
                                       sample, autosomal, err))
                return false;
        }
        at = tab + 1;
    }
    while (at < end && *at == '\t')
        at++;
    if (column < reader->column_count || at < end)
        return reader_fail(reader, err, "there must be a column for each of the %zu samples",
                           reader->column_count);
    return true;
}

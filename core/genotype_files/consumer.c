/* The raw data of 23andMe, AncestryDNA, MyHeritage and FTDNA. Their layouts differ in separators
 * and quotes, and all come down to an id, a chromosome, a position and one or two columns of
 * alleles.
 */
#include "core/base/text.h"
#include "core/genotype_files/assembly.h"
#include "core/genotype_files/reader.h"

#include <ctype.h>

enum { ID, CHROMOSOME, POSITION, FIRST_ALLELE, SECOND_ALLELE, MAX_WORDS };
enum { MAX_TITLE_LINES = 20 };

static const bool separators[256] = {['\t'] = 1, [' '] = 1, [','] = 1, [';'] = 1, ['"'] = 1};

static bool is_genotype(struct slice word)
{
    static const bool signs[256] = {
        ['A'] = 1, ['C'] = 1, ['G'] = 1, ['T'] = 1, ['I'] = 1, ['D'] = 1, ['N'] = 1,
        ['a'] = 1, ['c'] = 1, ['g'] = 1, ['t'] = 1, ['i'] = 1, ['d'] = 1, ['n'] = 1,
        ['-'] = 1, ['0'] = 1, ['.'] = 1, ['?'] = 1, ['/'] = 1, ['|'] = 1,
    };
    size_t at = 0;
    while (at < word.length && signs[(unsigned char)word.text[at]])
        at++;
    return at == word.length;
}

static bool is_header(const struct slice *words, size_t count)
{
    static const char *const names[] = {"rsid", "name", "snp", "id"};
    for (size_t i = 0; count > 1 && i < COUNT_OF(names); i++)
        if (text_matches(words[ID].text, words[ID].length, names[i]))
            return true;
    return false;
}

static bool read_position(struct slice word, uint32_t *position)
{
    return slice_saved_whole(word, position) || slice_is(word, "--");
}

/* A row may lack its call or its place, if its id ends in a digit as no word of a title would. */
static bool read_row(const struct slice *words, size_t count, struct site *site, struct seen *seen)
{
    if (count < 2 || count > MAX_WORDS)
        return false;
    const bool has_place = count > POSITION && read_position(words[POSITION], &site->position);
    uint32_t half_a_place;
    const size_t first = has_place ? FIRST_ALLELE
                         : count > 2 && slice_whole(words[1], &half_a_place) && half_a_place ? 2
                                                                                             : 1;
    if (count <= FIRST_ALLELE ? !isdigit((unsigned char)words[ID].text[words[ID].length - 1])
                              : !has_place)
        return false;
    for (size_t i = first; i < count; i++)
        if (!is_genotype(words[i]) || (count == first + 2 && words[i].length > 1))
            return false;
    site->ids = words[ID];
    site->codes_indels = true;
    site->chromosome = has_place ? chromosome_parse(words[CHROMOSOME]) : 0;
    if (count == first + 2)
        site_see_pair(site, seen, words[first], words[first + 1]);
    else
        site_see_genotype(site, seen, count > first ? words[first] : slice_of(NULL));
    return true;
}

static bool is_comment(const struct line *line)
{
    return line_starts_with(line, "#") || line_starts_with(line, "\"#");
}

/* FTDNA's files can be two joined, with the header again in the middle. */
static bool parse_row(struct reader *reader, struct site *site, struct error *err)
{
    struct slice words[MAX_WORDS];
    const size_t count = line_words(&reader->line, separators, words, MAX_WORDS);
    return !count || is_comment(&reader->line) || read_row(words, count, site, reader->state) ||
           is_header(words, count) ||
           reader_fail(reader, err,
                       "a row must be an id, a chromosome, a position and a genotype such as AG");
}

bool consumer_open(struct reader *reader, struct error *err)
{
    const char **names;
    struct seen *seen;
    reader->file.format = FORMAT_CONSUMER;
    reader->parse = parse_row;
    if (!ARENA_NEW(&reader->arena, names, 1, err) || !ARENA_NEW(&reader->arena, seen, 1, err))
        return false;
    reader->state = seen;
    names[0] = "";
    for (size_t titles = 0; reader->line.text && titles < MAX_TITLE_LINES;) {
        const struct line *line = &reader->line;
        struct slice words[MAX_WORDS];
        const size_t count = line_words(line, separators, words, MAX_WORDS);
        if (!is_comment(line) && read_row(words, count, &(struct site){0}, seen))
            return reader_set_samples(reader, names, 1, err);
        if (line_starts_with(line, "##fileformat=VCF"))
            return vcf_open(reader, err);
        /* So that a bad first row is not passed over as a title. */
        if (count > 1 && rs_number(words[ID])) {
            if (count > MAX_WORDS)
                break;
            return parse_row(reader, &(struct site){0}, err);
        }
        titles += !is_comment(line);
        if (reader->named == BUILD_UNKNOWN)
            reader->named = assembly_named_in((struct slice){line->text, line->length});
        if (!reader_advance(reader, err))
            return false;
    }
    return fail(err, ERR_UNSUPPORTED, "", "%s", unknown_genotype_format);
}

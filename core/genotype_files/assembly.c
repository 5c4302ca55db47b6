#include "core/genotype_files/assembly.h"

#include <ctype.h>
#include <strings.h>

/* Of chromosomes 1 to 22, X and Y, from the Genome Reference Consortium. */
static const uint32_t lengths[BUILD_COUNT][CHROMOSOME_Y] = {
    {249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
     141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
     81195210,  78077248,  59128983,  63025520,  48129895,  51304566,  155270560, 59373566},
    {248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
     138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
     83257441,  80373285,  58617616,  64444167,  46709983,  50818468,  156040895, 57227415},
};

/* Of chromosome 1 on NCBI36 and on T2T-CHM13. */
static const uint32_t other_first_lengths[] = {247249719, 248387328};

/* SNPs that most arrays have, with dbSNP's positions on GRCh37, GRCh38 and NCBI36. */
static const uint32_t landmark_ids[] = {3094315, 11928389, 2500347, 964481,
                                        2341354, 3850290,  1329546, 3131972};
static const uint32_t landmark_positions[][COUNT_OF(landmark_ids)] = {
    {752566, 50927009, 144938320, 27656823, 918573, 23245301, 135474420, 752721},
    {817186, 50889578, 148946169, 27638706, 983193, 22776092, 136392261, 817341},
    {742429, 50908372, 143649677, 27566744, 908436, 22315141, 135302086, 742584},
};

static struct slice next_word(struct slice *rest)
{
    const char *at = rest->text, *const end = at + rest->length;
    while (at < end && !isalnum((unsigned char)*at))
        at++;
    const char *start = at;
    while (at < end && isalnum((unsigned char)*at))
        at++;
    *rest = (struct slice){at, (size_t)(end - at)};
    return (struct slice){start, (size_t)(at - start)};
}

/* A bare number is a build only after one of these, as in "build 37" and "assembly38". */
static struct slice past_lead(struct slice word)
{
    static const char *const leads[] = {"build", "assembly", "ncbi", "v"};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const size_t length = strlen(leads[i]);
        if (word.length >= length && strncasecmp(word.text, leads[i], length) == 0)
            return (struct slice){word.text + length, word.length - length};
    }
    return (struct slice){0};
}

enum build assembly_named_in(struct slice text)
{
    enum build named = BUILD_UNKNOWN;
    bool after_lead = false;
    for (struct slice word; (word = next_word(&text)).length;) {
        const struct slice rest = past_lead(word);
        const enum build build = rest.length ? build_parse(rest)
                                 : after_lead || !isdigit((unsigned char)*word.text)
                                     ? build_parse(word)
                                     : BUILD_UNKNOWN;
        after_lead = rest.text && !rest.length;
        if (build != BUILD_UNKNOWN && named != BUILD_UNKNOWN && build != named)
            return BUILD_UNKNOWN;
        named = build == BUILD_UNKNOWN ? named : build;
    }
    return named;
}

static bool has_length(uint8_t chromosome)
{
    return chromosome && chromosome <= CHROMOSOME_Y;
}

enum build assembly_of_length(uint8_t chromosome, uint32_t length)
{
    for (size_t build = 0; build < BUILD_COUNT && has_length(chromosome); build++)
        if (lengths[build][chromosome - 1] == length)
            return (enum build)build;
    for (size_t i = 0; i < COUNT_OF(other_first_lengths) && chromosome == 1; i++)
        if (other_first_lengths[i] == length)
            return BUILD_OTHER;
    return BUILD_UNKNOWN;
}

static void count_landmark(struct assembly_clues *clues, const struct site *site)
{
    const uint32_t id = rs_number(site->ids);
    for (size_t build = 0; build < COUNT_OF(landmark_positions); build++)
        for (size_t i = 0; i < COUNT_OF(landmark_ids); i++)
            clues->landmarks[build < BUILD_COUNT ? build : BUILD_OTHER] +=
                landmark_ids[i] == id && landmark_positions[build][i] == site->position;
}

void assembly_observe(struct assembly_clues *clues, const struct site *site)
{
    for (size_t build = 0; build < BUILD_COUNT && has_length(site->chromosome); build++)
        clues->overruns[build] |= site->position > lengths[build][site->chromosome - 1];
    unsigned near = 0;
    for (size_t i = 0; i < COUNT_OF(landmark_ids); i++)
        near |= (unsigned)(landmark_positions[0][i] == site->position) |
                (unsigned)(landmark_positions[1][i] == site->position) |
                (unsigned)(landmark_positions[2][i] == site->position);
    if (near)
        count_landmark(clues, site);
}

bool assembly_contradicts(const struct assembly_clues *clues, enum build build)
{
    if ((int)build >= BUILD_COUNT)
        return false;
    const enum build other = build == BUILD_GRCH37 ? BUILD_GRCH38 : BUILD_GRCH37;
    return (clues->overruns[build] && !clues->overruns[other]) ||
           clues->landmarks[other] + clues->landmarks[BUILD_OTHER] > clues->landmarks[build];
}

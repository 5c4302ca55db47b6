#include "core/genetics/variant.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

const char *const build_names[] = {"GRCh37", "GRCh38", NULL};

static bool is_spelled(struct slice slice, const char *name)
{
    return slice.length == strlen(name) && strncasecmp(slice.text, name, slice.length) == 0;
}

enum build build_parse(struct slice name)
{
    static const struct {
        const char *name;
        enum build build;
    } known[] = {
        {"GRCh37", BUILD_GRCH37}, {"hg19", BUILD_GRCH37},   {"b37", BUILD_GRCH37},
        {"37", BUILD_GRCH37},     {"GRCh38", BUILD_GRCH38}, {"hg38", BUILD_GRCH38},
        {"b38", BUILD_GRCH38},    {"38", BUILD_GRCH38},     {"NCBI36", BUILD_OTHER},
        {"hg18", BUILD_OTHER},    {"b36", BUILD_OTHER},     {"36", BUILD_OTHER},
        {"NCBI35", BUILD_OTHER},  {"hg17", BUILD_OTHER},    {"hs37d5", BUILD_GRCH37},
        {"CHM13", BUILD_OTHER},
    };
    name = slice_cut(&name, '.'); /* a patch, as in GRCh38.p14, moves nothing */
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_spelled(name, known[i].name))
            return known[i].build;
    return BUILD_UNKNOWN;
}

/* RefSeq calls them NC_000001.11 to NC_000024.10, and NC_012920.1. */
static uint8_t chromosome_of_accession(struct slice name)
{
    enum { MITOCHONDRION = 12920 };
    uint32_t number;
    if (!is_spelled(slice_cut(&name, '_'), "NC") || !slice_whole(slice_cut(&name, '.'), &number))
        return 0;
    return number == MITOCHONDRION ? CHROMOSOME_MT : number <= CHROMOSOME_Y ? (uint8_t)number : 0;
}

uint8_t chromosome_parse(struct slice name)
{
    enum { PSEUDO_AUTOSOMAL = 25 };
    if (name.length > 3 && strncasecmp(name.text, "chr", 3) == 0)
        name = (struct slice){name.text + 3, name.length - 3};
    uint32_t number;
    if (slice_saved_whole(name, &number))
        return number == PSEUDO_AUTOSOMAL ? CHROMOSOME_X
               : number <= CHROMOSOME_MT  ? (uint8_t)number
                                          : 0;
    if (is_spelled(name, "X") || is_spelled(name, "XY") || is_spelled(name, "PAR1") ||
        is_spelled(name, "PAR2"))
        return CHROMOSOME_X;
    if (is_spelled(name, "MT") || is_spelled(name, "M"))
        return CHROMOSOME_MT;
    return is_spelled(name, "Y") ? CHROMOSOME_Y : chromosome_of_accession(name);
}

const char *chromosome_name(uint8_t chromosome)
{
    static const char *const names[] = {
        NULL, "1",  "2",  "3",  "4",  "5",  "6",  "7",  "8",  "9", "10", "11", "12", "13",
        "14", "15", "16", "17", "18", "19", "20", "21", "22", "X", "Y",  NULL, "MT",
    };
    return chromosome < COUNT_OF(names) ? names[chromosome] : NULL;
}

bool allele_is_valid(struct slice allele)
{
    static const bool is_base[256] = {['A'] = 1, ['C'] = 1, ['G'] = 1, ['T'] = 1, ['N'] = 1};
    size_t bases = 0;
    while (bases < allele.length && is_base[(unsigned char)allele.text[bases]])
        bases++;
    return (bases && bases == allele.length) || slice_is(allele, "-") || slice_is(allele, "I") ||
           slice_is(allele, "D");
}

char *allele_copy(struct slice allele, struct arena *arena, struct error *err)
{
    char *copy = arena_copy(arena, allele.text, allele.length, err);
    for (size_t i = 0; copy && i < allele.length; i++)
        copy[i] = (char)toupper((unsigned char)copy[i]);
    return copy;
}

bool id_is_valid(struct slice id)
{
    for (size_t i = 0; i < id.length; i++)
        if (id.text[i] == ';' || id.text[i] == '#')
            return false;
    return id.length && id.length < VARIANT_ID_BYTES;
}

uint32_t rs_number(struct slice id)
{
    uint32_t number;
    const bool is_rs = id.length > 2 && (id.text[0] | ' ') == 'r' && (id.text[1] | ' ') == 's' &&
                       id.text[2] != '0' &&
                       slice_whole((struct slice){id.text + 2, id.length - 2}, &number);
    return is_rs ? number : 0;
}

void variant_label(const struct variant *variant, char label[VARIANT_ID_BYTES])
{
    const enum build build = variant->positions[BUILD_GRCH38] ? BUILD_GRCH38 : BUILD_GRCH37;
    if (variant->id)
        snprintf(label, VARIANT_ID_BYTES, "%s", variant->id);
    else
        snprintf(label, VARIANT_ID_BYTES, "%s:%s:%u", build_names[build],
                 chromosome_name(variant->chromosome), variant->positions[build]);
}

static bool is_one_base(const char *allele)
{
    return !allele[1] && strchr("ACGT", *allele);
}

bool variant_is_snp(const struct variant *variant)
{
    return is_one_base(variant->effect) && (!variant->other || is_one_base(variant->other));
}

bool variant_is_x_linked(const struct variant *variant)
{
    /* The last base of the first pseudo-autosomal region, and the first of the second. */
    static const uint32_t ends[BUILD_COUNT][2] = {{2699520, 154931044}, {2781479, 155701383}};
    for (size_t build = 0; build < BUILD_COUNT; build++) {
        const uint32_t position = variant->positions[build];
        if (position && (position <= ends[build][0] || position >= ends[build][1]))
            return false;
    }
    return variant->chromosome == CHROMOSOME_X;
}

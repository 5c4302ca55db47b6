#include "core/train/pathway/builds.h"

#include <ctype.h>

void build_signs_add(struct build_signs *signs, const char *id, uint8_t chromosome,
                     uint32_t position, const char *declared)
{
    if (!chromosome || !position)
        return;
    signs->placed = true;
    assembly_observe(&signs->clues, &(struct site){slice_of(id), chromosome, position});
    if (declared)
        signs->declared[build_parse(slice_of(declared))] = true;
}

/* A number alone is no sign here: GENCODE's release 37 is on GRCh38. */
static enum build build_in_name(const char *path)
{
    enum build named = BUILD_UNKNOWN;
    const char *slash = strrchr(path, '/');
    for (struct slice rest = slice_of(slash ? slash + 1 : path); rest.length;) {
        struct slice word = {rest.text, 0};
        while (word.length < rest.length && isalnum((unsigned char)rest.text[word.length]))
            word.length++;
        slice_cut(&rest, rest.text[word.length]);
        const enum build build =
            isalpha((unsigned char)*word.text) ? build_parse(word) : BUILD_UNKNOWN;
        if (build != BUILD_UNKNOWN && named != BUILD_UNKNOWN && build != named)
            return BUILD_UNKNOWN;
        named = build == BUILD_UNKNOWN ? named : build;
    }
    return named;
}

static enum build build_by_positions(const struct assembly_clues *clues)
{
    const bool not_37 = assembly_contradicts(clues, BUILD_GRCH37);
    const bool not_38 = assembly_contradicts(clues, BUILD_GRCH38);
    return not_37 ? (not_38 ? BUILD_OTHER : BUILD_GRCH38) : not_38 ? BUILD_GRCH37 : BUILD_UNKNOWN;
}

static const char *name_of(enum build build)
{
    return build == BUILD_OTHER ? "neither GRCh37 nor GRCh38" : build_names[build];
}

static bool hear(struct build_witness *witness, struct build_witness next, struct error *err)
{
    if (witness->build == BUILD_UNKNOWN)
        *witness = next;
    return next.build == BUILD_UNKNOWN || next.build == witness->build ||
           fail(err, ERR_INVALID, "",
                "the genome builds differ: %s is on %s, by %s, but %s is on %s, by %s", next.path,
                name_of(next.build), next.sign, witness->path, name_of(witness->build),
                witness->sign);
}

bool builds_agree(struct build_witness *witness, const struct build_signs *signs, struct error *err)
{
    const char *path = signs->path;
    for (enum build build = 0; build <= BUILD_OTHER; build++)
        if (signs->declared[build] &&
            !hear(witness, (struct build_witness){build, path, "its column of builds"}, err))
            return false;
    const struct build_witness placed = {build_by_positions(&signs->clues), path, "its positions"};
    const struct build_witness named = {build_in_name(path), path, "its name"};
    return !signs->placed || (hear(witness, placed, err) && hear(witness, named, err));
}

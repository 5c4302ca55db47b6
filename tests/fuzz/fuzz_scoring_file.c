/* The input is a scoring file of the PGS Catalog. */
#include "core/genotype_files/pgs.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static void require_sound_variant(const struct pgs *pgs, size_t index)
{
    const struct variant *variant = &pgs->variants[index];
    REQUIRE(variant->effect[0] && !(variant->frequency < 0 || variant->frequency > 1));
    for (size_t copies = 0; copies < 3; copies++)
        REQUIRE(isfinite(pgs->per_copy[index]) || isfinite(pgs->by_copies[index][copies]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct pgs_options options = {size & 1 ? BUILD_GRCH37 : BUILD_UNKNOWN};
    struct error err = {0};
    struct pgs pgs;
    const bool read =
        pgs_read(&pgs, (struct table_source){.bytes = data, .size = size}, &options, &err);
    if (!read)
        require_reason(&err);
    for (size_t i = 0; read && i < pgs.count; i++)
        require_sound_variant(&pgs, i);
    pgs_close(&pgs);
    return 0;
}

/* The input is a consumer's raw data or a VCF, which is matched to a model's variants. */
#include "core/genotype_files/matching.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

static void require_sound_calls(const struct panel *panel)
{
    for (size_t variant = 0; variant < panel->genetics->variants.count; variant++) {
        for (size_t sample = 0; sample < panel->sample_count; sample++) {
            const struct call call = panel_call(panel, variant, sample);
            REQUIRE(call.state < CALL_STATE_COUNT);
            REQUIRE(!call_is_used(call.state) || call.dosage <= DOSAGE_TWO);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct genotype_options options = {BUILD_UNKNOWN, .plus_strand = size & 1,
                                             .hard_calls = size & 2,
                                             .absent_is_reference = size % 3 == 0};
    const struct genotype_source source = {.file = file_holding(data, size)};
    struct error err = {0};
    struct genotype_file *file = genotype_file_open(source, &options, &err);
    struct panel panel = {0};
    if (file && panel_from_file(&panel, shipped_model("glioma-grs5")->genetics, file, &options,
                                MIB(256), &err))
        require_sound_calls(&panel);
    else
        require_reason(&err);
    panel_close(&panel);
    genotype_file_close(file);
    close(source.file);
    return 0;
}

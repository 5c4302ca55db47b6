/* The input is an expression, as the one output of a small model. */
#include "core/base/writer.h"
#include "tests/fuzz/fuzz.h"

static const char model_start[] =
    "{\"format\": 1, \"name\": \"t\", \"kind\": \"linear\", \"inputs\": {"
    "\"x\": {\"type\": \"number\", \"min\": -4, \"max\": 6},"
    "\"n\": {\"type\": \"integer\", \"min\": 0, \"max\": 50},"
    "\"colour\": {\"type\": \"category\", \"values\": [\"red\", \"green\", \"blue\"]}},"
    "\"tables\": {\"steps\": {\"cuts\": [1, 3], \"values\": [10, 30, 20]},"
    "\"curve\": {\"slope\": 2, \"knots\": [-1, 1, 4], \"weights\": [-0.3, 0.5, -0.2]}},"
    "\"definitions\": {\"twice(v)\": \"2 * v\", \"next\": \"x + 1\"},"
    "\"checks\": [{\"inputs\": {\"x\": 3, \"n\": 2, \"colour\": \"green\"},"
    "\"outputs\": {\"y\": 0}, \"tolerance\": 1e300}],"
    "\"outputs\": {\"y\": {\"type\": \"index\", \"meaning\": \"\", \"value\": ";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer artefact = {0};
    buffer_text(&artefact, model_start);
    write_text_span(&(struct writer){&artefact}, NULL, (const char *)data, size);
    buffer_text(&artefact, "}}}");
    try_artefact(artefact.data, artefact.size);
    buffer_close(&artefact);
    return 0;
}

#include "core/base/embedded.h"
#include "server/api/fhir/elements.h"
#include "server/api/fhir/fhir.h"

extern const struct embedded_file capability_files[];

bool fhir_metadata_get(struct request *request, struct error *err)
{
    (void)err;
    write_raw(reply_fhir(request), NULL, capability_files->data, capability_files->size);
    return true;
}

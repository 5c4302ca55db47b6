#include "core/genotype_files/patient_file.h"

#include "core/genotype_files/matching.h"

static bool read_file(struct patient *patient, struct genotype_source source, struct error *err)
{
    struct genotype_file *file = genotype_file_open(source, &patient->genotype_options, err);
    struct panel panel = {0};
    const bool read =
        file &&
        (file->sample_count == 1 ||
         fail(err, ERR_INVALID, "",
              "the file has %zu samples and one is wanted: name it with the option `sample`, or "
              "score the file as a batch",
              file->sample_count)) &&
        panel_from_file(&panel, patient->model->genetics, file, &patient->genotype_options,
                        patient->arena->budget, err) &&
        genotypes_set_only(patient, &panel, err);
    panel_close(&panel);
    genotype_file_close(file);
    return read;
}

bool patient_read_with_file(struct patient *patient, json_t *request, const json_t *vocabulary,
                            struct genotype_source source, struct error *err)
{
    if (json_object_get(json_object_get(request, "inputs"), GENOTYPES))
        return fail(err, ERR_INVALID, "/inputs/" GENOTYPES, "is given twice: here, and as a file");
    if (json_is_object(request) && !json_object_get(request, "inputs") &&
        json_object_set_new(request, "inputs", json_object()) != 0)
        return fail_memory(err);
    return (!request || patient_read_request(patient, request, vocabulary, err)) &&
           (!patient->model->genetics || read_file(patient, source, err));
}

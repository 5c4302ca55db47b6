#include "server/cli/model_source.h"

#include "core/catalogue/catalogue.h"
#include "server/program/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void explain_no_model(const char *operand, struct error *err)
{
    struct buffer names = {0};
    for (const struct embedded_file *file = catalogue_files; file->name; file++)
        buffer_print(&names, "%s%.*s", names.size ? ", " : "",
                     (int)(strlen(file->name) - strlen(".json")), file->name);
    fail(err, ERR_NOT_FOUND, "", "%s is neither a file nor a shipped model (%s)", operand,
         buffer_string(&names));
    buffer_close(&names);
}

static struct model *open_regular(const char *path, size_t size, struct error *err)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    void *pages = file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    struct model *model = NULL;
    if (pages == MAP_FAILED) {
        fail_errno(err, "read", path);
    } else {
        model = model_open_pages(pages, size, err);
        munmap(pages, size);
    }
    if (file >= 0)
        close(file);
    return model;
}

struct model *model_and_text_from_operand(const char *operand, struct buffer *text,
                                          struct error *err)
{
    const struct embedded_file *shipped = catalogue_find(operand);
    if (!shipped && strcmp(operand, "-") != 0 && access(operand, F_OK) != 0) {
        explain_no_model(operand, err);
        return NULL;
    }
    if (shipped)
        buffer_append(text, shipped->data, shipped->size);
    const bool read = shipped ? buffer_check(text, err) : file_read(operand, text, err);
    return read ? model_open(text->data, text->size, err) : NULL;
}

struct model *model_from_operand(const char *operand, struct error *err)
{
    struct stat status;
    if (!catalogue_find(operand) && strcmp(operand, "-") != 0 && stat(operand, &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_size)
        return open_regular(operand, (size_t)status.st_size, err);
    struct buffer text = {0};
    struct model *model = model_and_text_from_operand(operand, &text, err);
    buffer_close(&text);
    return model;
}

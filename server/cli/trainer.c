#include "server/cli/trainer.h"

#include "core/base/number.h"
#include "core/base/parallel.h"
#include "core/catalogue/catalogue.h"
#include "core/model/model.h"
#include "server/cli/output.h"
#include "server/cli/trainer_summary.h"
#include "server/program/files.h"

#include <assert.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_THREADS = 64, MAX_FOLDS = 1000 };

static const char clear_line[] = "\r\033[K";

static void show_progress(const char *stage, size_t done, size_t count)
{
    if (count > 1)
        fprintf(stderr, "%s%s: %zu of %zu", clear_line, stage, done, count);
    else
        fprintf(stderr, "%s%s", clear_line, stage);
}

static void end_progress(const struct trainer *trainer)
{
    if (trainer->training.progress)
        fputs(clear_line, stderr);
}

void trainer_open(struct trainer *trainer, const char *default_name)
{
    struct training *training = &trainer->training;
    *trainer = (struct trainer){
        .training.name = default_name,
        .arena.budget = ARENA_UNLIMITED,
        .options =
            {
                {"output", OPTION_TEXT, &trainer->output, "FILE",
                 "Write the artefact here, not to standard output", .letter = 'o'},
                {"name", OPTION_TEXT, &training->name, "NAME", "The model's name"},
                {"title", OPTION_TEXT, &training->title, "TEXT", "Its title, for people"},
                {"about-outcome", OPTION_TEXT, &training->outcome, "TEXT",
                 "What it predicts, in words, for its card and its replies"},
                {"about-population", OPTION_TEXT, &training->population, "TEXT",
                 "Whom the data are from, for its card"},
                {"synthetic", OPTION_FLAG, &training->synthetic, NULL,
                 "Mark it as made from synthetic data"},
                {"seed", OPTION_INTEGER, &trainer->seed, "N", "For everything that is random"},
                {"threads", OPTION_INTEGER, &trainer->threads, "N",
                 "Threads to use; the model is the same on any number"},
                {"folds", OPTION_INTEGER, &trainer->folds, "N",
                 "Folds of cross-validation; 0 for none"},
            },
        .seed = 1,
        .threads = (int64_t)parallel_processors(),
        .folds = 10,
    };
}

static bool is_writable(struct trainer *trainer, const char *path, struct error *err)
{
    if (strcmp(path, "-") == 0 || access(path, W_OK) == 0)
        return true;
    char *copy = arena_copy(&trainer->arena, path, strlen(path), err);
    return copy && (access(dirname(copy), W_OK) == 0 || fail_errno(err, "create", path));
}

bool trainer_will_write(struct trainer *trainer, const char *option, const char *path,
                        struct error *err)
{
    if (!path)
        return true;
    assert(trainer->destination_count < COUNT_OF(trainer->destinations));
    for (size_t i = 0; i < trainer->destination_count; i++) {
        const struct destination *other = &trainer->destinations[i];
        if (strcmp(path, other->path) == 0 || is_same_file(path, other->path))
            return fail(err, ERR_INVALID, "", "%s and %s would go to one place", option,
                        i ? other->option : "the artefact");
    }
    trainer->destinations[trainer->destination_count++] = (struct destination){option, path};
    return is_writable(trainer, path, err);
}

bool trainer_start(struct trainer *trainer, struct error *err)
{
    struct training *training = &trainer->training;
    if (trainer->folds == 1 || trainer->folds > MAX_FOLDS)
        return fail(err, ERR_INVALID, "", "--folds must be 0, or from 2 to %d", MAX_FOLDS);
    if (trainer->threads < 1)
        return fail(err, ERR_INVALID, "", "--threads must be at least 1");
    if (training->name && !model_check_name(training->name, "--name", err))
        return false;
    training->seed = (uint64_t)trainer->seed;
    training->threads = trainer->threads < MAX_THREADS ? (size_t)trainer->threads : MAX_THREADS;
    training->folds = (size_t)trainer->folds;
    training->progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    training->vocabulary = vocabulary_open(err);
    return training->vocabulary &&
           trainer_will_write(trainer, "-o", trainer->output ? trainer->output : "-", err);
}

bool trainer_will_read(const struct trainer *trainer, const char *path, struct error *err)
{
    for (size_t i = 0; i < trainer->destination_count; i++)
        if (!output_spares(trainer->destinations[i].option, trainer->destinations[i].path, path,
                           err))
            return false;
    return true;
}

static struct training_file *add_file(struct trainer *trainer, const char *role, const char *path,
                                      struct error *err)
{
    struct training *training = &trainer->training;
    if (!trainer_will_read(trainer, path, err))
        return NULL;
    if (training->file_count == TRAINING_MAX_FILES) {
        fail(err, ERR_TOO_LARGE, "", "a trainer reads at most %d files", TRAINING_MAX_FILES);
        return NULL;
    }
    size_t earlier = 0;
    for (size_t i = 0; i < training->file_count; i++)
        earlier += strncmp(training->files[i].role, role, strlen(role)) == 0 &&
                   strchr("#", training->files[i].role[strlen(role)]);
    struct training_file *file = &training->files[training->file_count++];
    if (earlier)
        snprintf(file->role, sizeof file->role, "%.27s#%u", role, (uint8_t)(earlier + 1));
    else
        snprintf(file->role, sizeof file->role, "%s", role);
    return file;
}

bool trainer_hash_bytes(struct trainer *trainer, const char *role, const char *path,
                        const struct buffer *bytes, struct error *err)
{
    struct training_file *file = add_file(trainer, role, path, err);
    if (file)
        crypto_hash_sha256(file->sha256, (const unsigned char *)bytes->data, bytes->size);
    return file;
}

bool trainer_hash_file(struct trainer *trainer, const char *role, const char *path,
                       struct error *err)
{
    struct training_file *file =
        table_check_rereadable(path, err) ? add_file(trainer, role, path, err) : NULL;
    FILE *stream = file ? fopen(path, "rb") : NULL;
    if (!stream)
        return file && fail_errno(err, "open", path);
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    unsigned char block[KIB(64)];
    for (size_t size; (size = fread(block, 1, sizeof block, stream));)
        crypto_hash_sha256_update(&state, block, size);
    crypto_hash_sha256_final(&state, file->sha256);
    const bool read = !ferror(stream) || fail_errno(err, "read", path);
    fclose(stream);
    return read;
}

bool trainer_hash_cohort(struct trainer *trainer, const char *role, const char *path,
                         struct error *err)
{
    static const char *const others[] = {"bim", "fam"};
    const char *extension = strrchr(path, '.');
    const bool is_plink = extension && strcmp(extension, ".bed") == 0;
    bool hashed = trainer_hash_file(trainer, role, path, err);
    for (size_t i = 0; hashed && is_plink && i < COUNT_OF(others); i++) {
        const char *part = arena_print(&trainer->arena, err, "%s.%s", role, others[i]);
        const char *beside =
            arena_print(&trainer->arena, err, "%.*s.%s", (int)(extension - path), path, others[i]);
        hashed = part && beside && trainer_hash_file(trainer, part, beside, err);
    }
    return hashed;
}

struct reading {
    struct buffer bytes;
    const struct table_options *options;
    const char *const *keep;
    struct training_file *file;
    struct frame *frame;
};

/* Hashing takes about as long as splitting, so they run side by side. */
static bool read_or_hash(void *context, size_t index, size_t worker, struct error *err)
{
    (void)worker;
    struct reading *reading = context;
    const struct table_source source = {.bytes = reading->bytes.size ? reading->bytes.data : "",
                                        .size = reading->bytes.size};
    if (index == 1)
        return crypto_hash_sha256(reading->file->sha256, source.bytes, source.size) == 0;
    reading->frame = frame_open(source, reading->options, reading->keep, err);
    return reading->frame;
}

struct frame *trainer_read_frame(struct trainer *trainer, const char *role, const char *path,
                                 const struct table_options *options, const char *const *keep,
                                 struct error *err)
{
    struct reading reading = {{0}, options, keep, add_file(trainer, role, path, err)};
    training_progress(&trainer->training, "reading", 0, 1);
    const bool read = reading.file && file_read(path, &reading.bytes, err) &&
                      parallel_for(2, trainer->training.threads, read_or_hash, &reading, err);
    buffer_close(&reading.bytes);
    return read ? reading.frame : NULL;
}

bool trainer_finish(struct trainer *trainer, struct error *err)
{
    end_progress(trainer);
    if (!print_document(&trainer->artefact, trainer->output, err))
        return false;
    print_training_summary(&trainer->artefact);
    trainer_print_notes(trainer);
    return true;
}

void trainer_print_notes(const struct trainer *trainer)
{
    end_progress(trainer);
    for (const char *note = NULL; (note = training_next_note(&trainer->training, note));)
        fprintf(stderr, "Note: %s\n", note);
}

void trainer_close(struct trainer *trainer)
{
    end_progress(trainer);
    training_close(&trainer->training);
    buffer_close(&trainer->artefact);
    arena_close(&trainer->arena);
}

const char **trainer_split(struct trainer *trainer, const char *text, size_t *count,
                           struct error *err)
{
    const size_t length = text ? strlen(text) : 0;
    char *rest = arena_copy(&trainer->arena, text, length, err);
    const char **items;
    if (!rest || !ARENA_NEW(&trainer->arena, items, length / 2 + 2, err))
        return NULL;
    size_t found = 0;
    for (char *item; (item = strsep(&rest, ","));) {
        item += strspn(item, " ");
        for (char *end = item + strlen(item); end > item && end[-1] == ' ';)
            *--end = '\0';
        if (*item)
            items[found++] = item;
    }
    if (count)
        *count = found;
    return items;
}

bool trainer_check_count(const char *option, int64_t value, int64_t least, int64_t most,
                         struct error *err)
{
    return (value >= least && value <= most) ||
           fail(err, ERR_INVALID, "", "--%s must be from %lld to %lld", option, (long long)least,
                (long long)most);
}

bool trainer_check_shares(const struct option_row *options, struct error *err)
{
    for (const struct option_row *row = options; row->name; row++)
        if (row->type == OPTION_NUMBER && !(*(double *)row->into >= 0 && *(double *)row->into <= 1))
            return fail(err, ERR_INVALID, "", "--%s must be from 0 to 1", row->name);
    return true;
}

bool trainer_read_build(const char *name, enum build *build, struct error *err)
{
    *build = name ? build_parse(slice_of(name)) : BUILD_UNKNOWN;
    return !name || *build < BUILD_UNKNOWN ||
           fail(err, ERR_INVALID, "",
                "--build must be GRCh37 or GRCh38; for another, leave it out");
}

bool trainer_rising(struct trainer *trainer, const char *option, const char *text, double *numbers,
                    size_t most, size_t *count, struct error *err)
{
    const char **items = trainer_split(trainer, text, count, err);
    for (size_t i = 0; items && i < *count; i++)
        if (i == most || !number_parse(items[i], strlen(items[i]), &numbers[i]) ||
            (i && numbers[i] <= numbers[i - 1]))
            return fail(err, ERR_INVALID, "",
                        "%s takes up to %zu rising numbers, with commas between", option, most);
    return items;
}

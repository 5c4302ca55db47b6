#include "core/genotype_files/unpacking.h"

#include "core/base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hfile.h>
#include <htslib/vcf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zip.h>

enum { PIECE_BYTES = 64 << 10, PIPE_BYTES = 1 << 20, CHILD_MEMORY_MIB = 1024 };

/* The child's exit status. htslib's own is 1. */
enum outcome { WHOLE = 0, BAD_GZIP = 64, NO_END_MARK, BAD_BCF, BAD_ZIP, NOT_ONE_FILE, LOCKED_ZIP };

static const char *outcome_reason(int outcome)
{
    switch (outcome) {
    case BAD_GZIP:
        return "the gzip stream is cut short or damaged";
    case NO_END_MARK:
        return "the file is cut short: it lacks the mark that ends a BGZF (bgzip) stream";
    case BAD_BCF:
        return "the BCF file is cut short or damaged";
    case BAD_ZIP:
        return "the zip archive is cut short or damaged";
    case NOT_ONE_FILE:
        return "the zip archive must hold exactly one file of genotypes";
    case LOCKED_ZIP:
        return "the zip archive needs a password";
    default:
        return NULL;
    }
}

static void emit(const char *bytes, size_t size)
{
    while (size) {
        const ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written < 0 && errno != EINTR)
            _exit(EXIT_FAILURE);
        bytes += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
}

static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

/* The limit is on top of what was inherited, of which the first figure in statm is the pages. */
static void limit_memory(void)
{
    char figures[64] = {0};
    const int statm = open("/proc/self/statm", O_RDONLY);
    if (statm >= 0 && read(statm, figures, sizeof figures - 1) > 0)
        limit(RLIMIT_AS,
              strtoul(figures, NULL, 10) * (rlim_t)getpagesize() + MIB(CHILD_MEMORY_MIB));
    close(statm);
}

/* macOS adds hidden files to an archive, and some vendors a note. */
static bool is_beside_the_data(const char *name)
{
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;
    const char *extension = strrchr(base, '.');
    return !*base || *base == '.' || strcasestr(base, "readme") ||
           (extension && (!strcasecmp(extension, ".pdf") || !strcasecmp(extension, ".tbi") ||
                          !strcasecmp(extension, ".csi")));
}

static enum outcome unpack_zip(void)
{
    zip_t *archive = zip_fdopen(STDIN_FILENO, 0, NULL);
    limit(RLIMIT_NOFILE, 0);
    if (!archive)
        return BAD_ZIP;
    zip_uint64_t chosen = 0, candidates = 0;
    for (zip_uint64_t i = 0; (zip_int64_t)i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, i, ZIP_FL_ENC_RAW);
        if (name && !is_beside_the_data(name)) {
            chosen = i;
            candidates++;
        }
    }
    if (candidates != 1)
        return NOT_ONE_FILE;
    zip_file_t *member = zip_fopen_index(archive, chosen, 0);
    if (!member)
        return zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_NOPASSWD ? LOCKED_ZIP : BAD_ZIP;
    char piece[PIECE_BYTES];
    zip_int64_t size;
    while ((size = zip_fread(member, piece, sizeof piece)) > 0)
        emit(piece, (size_t)size);
    return size ? BAD_ZIP : WHOLE;
}

/* A cohort's usual record has only diploid calls of one digit, which vcf_format takes most of the
 * time to spell. False for any other, with nothing written. `bare` is the header without samples.
 */
static bool format_calls(const bcf_hdr_t *bare, bcf1_t *record, kstring_t *text)
{
    static const char signs[128] = ".0123456789";
    const size_t count = record->n_sample, start = text->l;
    const bcf_fmt_t *calls = record->n_fmt == 1 ? bcf_get_fmt(bare, record, "GT") : NULL;
    if (!calls || calls->type != BCF_BT_INT8 || calls->n != 2)
        return false;
    record->n_sample = 0;
    const bool fixed = vcf_format(bare, record, text) == 0;
    record->n_sample = count & 0xffffff;
    text->l -= fixed; /* its line end */
    bool usual = fixed && kputs("\tGT", text) >= 0 && ks_expand(text, 4 * count + 2) == 0;
    char *at = text->s + text->l;
    const uint8_t *pair = calls->p, *const end = pair + (usual ? 2 * count : 0);
    for (; pair < end; pair += 2, at += 4) {
        const char first = signs[pair[0] >> 1], second = signs[pair[1] >> 1];
        usual &= (first != 0) & (second != 0);
        at[0] = '\t';
        at[1] = first;
        at[2] = '/';
        at[3] = second;
    }
    text->l = usual ? text->l + 4 * count : start;
    return usual && kputc('\n', text) >= 0;
}

static enum outcome unpack_bcf(hFILE *input)
{
    htsFile *file = hts_hopen(input, "genotypes", "r");
    if (file && hts_check_EOF(file) == 0)
        return NO_END_MARK;
    bcf_hdr_t *header = file ? bcf_hdr_read(file) : NULL;
    bcf_hdr_t *bare = header ? bcf_hdr_subset(header, 0, NULL, NULL) : NULL;
    bcf1_t *record = bcf_init();
    kstring_t text = KS_INITIALIZE;
    if (!bare || !record || bcf_hdr_format(header, 0, &text) < 0)
        return BAD_BCF;
    int status;
    while ((status = bcf_read(file, header, record)) == 0) {
        if (record->errcode ||
            (!format_calls(bare, record, &text) && vcf_format(header, record, &text) < 0))
            return BAD_BCF;
        if (text.l >= PIECE_BYTES) {
            emit(text.s, text.l);
            ks_clear(&text);
        }
    }
    emit(text.s, text.l);
    return status == -1 ? WHOLE : BAD_BCF;
}

static enum outcome unpack_gzip(hFILE *input)
{
    BGZF *stream = bgzf_hopen(input, "r");
    if (!stream)
        return BAD_GZIP;
    if (bgzf_compression(stream) == bgzf && bgzf_check_EOF(stream) == 0)
        return NO_END_MARK;
    char piece[PIECE_BYTES];
    ssize_t size;
    while ((size = bgzf_read(stream, piece, sizeof piece)) > 0)
        emit(piece, (size_t)size);
    return size ? BAD_GZIP : WHOLE;
}

/* hts_hopen gets nothing but BCF: some other formats list files, which it would open. */
static enum outcome unpack_stream(void)
{
    limit(RLIMIT_NOFILE, 0);
    hts_set_log_level(HTS_LOG_OFF);
    htsFormat format;
    hFILE *input = hdopen(STDIN_FILENO, "r");
    if (!input || hts_detect_format(input, &format) < 0)
        return BAD_GZIP;
    return format.format == bcf ? unpack_bcf(input) : unpack_gzip(input);
}

static _Noreturn void run_child(int file, int output, bool is_zip)
{
    if (dup2(file, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        lseek(STDIN_FILENO, 0, SEEK_SET) < 0)
        _exit(EXIT_FAILURE);
    closefrom(STDERR_FILENO);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_FSIZE, 0);
    limit_memory();
    errno = 0;
    const enum outcome outcome = is_zip ? unpack_zip() : unpack_stream();
    _exit(outcome != WHOLE && errno == ENOMEM ? EXIT_FAILURE : (int)outcome);
}

bool file_holds_variants(int file)
{
    const int copy = lseek(file, 0, SEEK_SET) == 0 ? fcntl(file, F_DUPFD_CLOEXEC, 0) : -1;
    hFILE *input = copy < 0 ? NULL : hdopen(copy, "r");
    htsFormat format;
    const bool holds = input && hts_detect_format(input, &format) == 0 &&
                       (format.format == vcf || format.format == bcf);
    if (input)
        hclose_abruptly(input);
    else if (copy >= 0)
        close(copy);
    return holds;
}

bool unpacking_start(struct unpacking *unpacking, int file, int *text, struct error *err)
{
    char start[4] = {0};
    int ends[2];
    *text = file;
    if (pread(file, start, sizeof start, 0) < 0)
        return fail_errno(err, "read", "the genotypes");
    const bool is_zip = memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
    if (!is_zip && memcmp(start, "\x1f\x8b", 2) != 0 && memcmp(start, "BCF\2", 4) != 0)
        return true;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(err, "unpack", "the genotypes");
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    const pid_t child = fork();
    if (child == 0)
        run_child(file, ends[1], is_zip);
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return fail(err, ERR_OVERLOADED, "", "no process could be started to unpack the genotypes");
    }
    *unpacking = (struct unpacking){child, *text = ends[0]};
    return true;
}

bool unpacking_end(struct unpacking *unpacking, bool read_all, struct error *err)
{
    if (!unpacking->child)
        return read_all;
    int status = -1;
    if (!read_all)
        kill(unpacking->child, SIGKILL);
    while (waitpid(unpacking->child, &status, 0) < 0 && errno == EINTR)
        continue;
    close(unpacking->pipe);
    unpacking->child = 0;
    const char *reason = WIFEXITED(status) ? outcome_reason(WEXITSTATUS(status)) : NULL;
    if (!reason && status != 0 && (read_all || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL))
        reason = "the file is damaged, or needs too much memory to unpack";
    return reason ? fail(err, ERR_MALFORMED, "", "%s", reason) : read_all;
}

#include "core/train/training.h"

void training_note(struct training *training, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    error_format(&note, ERR_INVALID, "", format, arguments);
    va_end(arguments);
    buffer_append(&training->notes, note.detail, strlen(note.detail) + 1);
}

const char *training_next_note(const struct training *training, const char *note)
{
    const size_t at = note ? (size_t)(note - training->notes.data) + strlen(note) + 1 : 0;
    return at < training->notes.size ? training->notes.data + at : NULL;
}

void training_close(struct training *training)
{
    json_decref(training->vocabulary);
    buffer_close(&training->notes);
}

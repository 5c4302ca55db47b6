#include "server/http/framing.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_LENGTH_DIGITS = 18 };

bool framing_length(const struct exchange *exchange, uint64_t *length, struct error *err)
{
    size_t declarations = 0;
    *length = 0;
    for (const struct pair *header = exchange->headers;
         header < exchange->headers + exchange->header_count; header++) {
        if (strpbrk(header->name, " \t"))
            return fail(err, ERR_MALFORMED, "", "a header's name holds a space");
        if (strcasecmp(header->name, "Transfer-Encoding") == 0) {
            if (strcasecmp(header->value, "chunked") != 0)
                return fail(err, ERR_MALFORMED, "", "the only transfer coding allowed is chunked");
            *length = LENGTH_CHUNKED;
            declarations++;
        } else if (strcasecmp(header->name, "Content-Length") == 0) {
            const size_t digits = strspn(header->value, "0123456789");
            if (digits == 0 || digits > MAX_LENGTH_DIGITS || header->value[digits])
                return fail(err, ERR_MALFORMED, "", "Content-Length must be a whole number");
            *length = strtoull(header->value, NULL, 10);
            declarations++;
        }
    }
    return declarations <= 1 ||
           fail(err, ERR_MALFORMED, "", "the body's length is declared more than once");
}

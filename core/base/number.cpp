/* The door to <charconv>: glibc has no shortest form for a double, and
 * finding one with printf takes twenty times as long. */
extern "C" {
#include "core/base/number.h"
}

#include <charconv>
#include <cmath>

size_t number_format(double value, char text[NUMBER_TEXT_BYTES])
{
    char *const limit = text + NUMBER_TEXT_BYTES - 1;
    const double size = std::fabs(value);
    char *end;
    if (size < 1e15 && value == static_cast<double>(static_cast<long long>(value)))
        end = std::to_chars(text, limit, static_cast<long long>(value)).ptr;
    else if (size >= 1e-6 && size < 1e15)
        end = std::to_chars(text, limit, value, std::chars_format::fixed).ptr;
    else
        end = std::to_chars(text, limit, value, std::chars_format::scientific).ptr;
    *end = '\0';
    return static_cast<size_t>(end - text);
}

bool number_parse(const char *text, size_t length, double *value)
{
    const char *const end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-')
        text++;
    const std::from_chars_result result = std::from_chars(text, end, *value);
    return result.ec == std::errc() && result.ptr == end && std::isfinite(*value);
}

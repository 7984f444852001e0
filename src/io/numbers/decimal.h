/* Converts between decimal text and binary numbers, whatever the locale. The two functions are linked with parts of
 * the C++ library into an object of their own (see cmake/Files.cmake), so their names need the library's prefix. */
#ifndef CROUT_IO_NUMBERS_DECIMAL_H
#define CROUT_IO_NUMBERS_DECIMAL_H

#include "base/portable.h"

#include <stdbool.h>

enum { PRINTED_DECIMAL_BYTES = 32, MAX_NUMBER_BYTES = 2000 };

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_sign(char c)
{
    return c == '-' || c == '+';
}

static inline const char *after_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

BEGIN_C_LINKAGE

/* Reads a sign, digits around `mark`, and an exponent after E or D, rounding correctly. `end` points at a NUL.
 * Returns the end of the number, or NULL if there is none. The value is infinite only if the number is too large. */
const char *crout_scan_decimal(const char *at, const char *end, char mark, double *value);

/* Writes the fewest digits that lie strictly nearer to `value` than to its neighbours, and returns their end.
 * With `single` the neighbours are floats, and the digits may also be read as a double and then rounded. */
char *crout_print_decimal(char *to, double value, bool single);

END_C_LINKAGE

#endif

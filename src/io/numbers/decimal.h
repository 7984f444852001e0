/* Between decimal digits and binary numbers, in no locale and several times faster than strtod and printf.
 * Call prepare_powers_of_ten first. */
#ifndef CROUT_IO_NUMBERS_DECIMAL_H
#define CROUT_IO_NUMBERS_DECIMAL_H

#include "io/numbers/powers.h"

#include <stdbool.h>

enum { PRINTED_DECIMAL_BYTES = 32 };

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_sign(char c)
{
    return c == '-' || c == '+';
}

/* Reads a sign, digits around `mark`, and an exponent after E or D, rounding correctly. Returns the end, or NULL if
 * there are no digits. The value is infinite only if it is too large. */
const char *scan_decimal(const char *at, char mark, double *value);

/* Writes the fewest digits that lie strictly nearer to `value` than to its neighbours, and returns their end.
 * With `single` the neighbours are floats, and the digits may also be read as a double and then rounded. */
char *print_decimal(char *to, double value, bool single);

#endif

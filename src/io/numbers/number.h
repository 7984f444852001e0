/* The ways in which people and programs spell one entry. */
#ifndef CROUT_IO_NUMBERS_NUMBER_H
#define CROUT_IO_NUMBERS_NUMBER_H

#include "base/scalar.h"
#include "io/numbers/decimal.h"

typedef struct number {
    scalar value;
    bool valid;
    bool too_large; /* the number is well spelled but past the largest double, and so not valid */
    bool imaginary; /* the number is written with an imaginary part, even a zero one */
    char grouping;  /* the character between its thousands, or 0 */
} number;

/* Reads a decimal, inf, nan, a fraction, or a complex number made of those. `mark` is the decimal mark.
 * Any one character of `groupings`, other than `mark`, may stand between the thousands of a real number. */
number parse_number(const char *start, const char *end, char mark, const char *groupings);

/* Reads "(re,im)", as Fortran, C++ and Octave write it. */
number parse_number_pair(const char *start, const char *end);

/* Multiplies by 10^tens in decimal, so that 1.2345 shifted by 3 is exactly 1234.5. */
double shift_decimal_point(double value, int tens);

#endif

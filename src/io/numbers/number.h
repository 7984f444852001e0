/* The ways in which people and programs spell one entry. */
#ifndef CROUT_IO_NUMBERS_NUMBER_H
#define CROUT_IO_NUMBERS_NUMBER_H

#include "base/scalar.h"
#include "io/numbers/decimal.h"

typedef struct number {
    scalar value;
    bool valid;
    bool too_large; /* well spelled, but past the largest double; not valid */
    bool imaginary; /* written with an imaginary part, even a zero one */
    char grouping;  /* what stood between its thousands, or 0 */
} number;

/* A decimal, inf, nan, a fraction, or a complex number made of those. `mark` is the decimal mark.
 * Any one character of `groupings`, other than `mark`, may stand between the thousands of a real number. */
number parse_number(const char *start, const char *end, char mark, const char *groupings);

/* "(re,im)", as Fortran, C++ and Octave write it. */
number parse_number_pair(const char *start, const char *end);

#endif

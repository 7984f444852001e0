/* The exact value of a number that is spelled in any of number.h's ways. */
#ifndef CROUT_IO_NUMBERS_INTEGER_H
#define CROUT_IO_NUMBERS_INTEGER_H

#include <stdbool.h>
#include <stdint.h>

/* For the spelling of a valid, finite real number, times 10^tens. Returns false unless that is a 64-bit integer. */
bool integer_of_spelling(const char *start, const char *end, char mark, int tens, int64_t *value);

#endif

#ifndef CROUT_FUZZ_HARNESS_H
#define CROUT_FUZZ_HARNESS_H

#include "io/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void demand(bool holds, const char *what);

/* Reads `prefix` and then the data, whose last byte picks the options. A refusal must name the file, and a matrix must
 * be the same after it is written and read again, and when its text is in UTF-16. */
void fuzz_reader(void (*reader)(input *), const char *prefix, const uint8_t *data, size_t size);

#endif

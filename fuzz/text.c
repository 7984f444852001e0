/* Fuzzes delimited text, with the choice of format, encodings and gzip. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_any_format, "", data, size);
    return 0;
}

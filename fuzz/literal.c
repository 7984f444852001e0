/* Fuzzes literals and nested lists. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_literal, "", data, size);
    return 0;
}

/* Fuzzes Matrix Market. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_any_format, "%%MatrixMarket ", data, size);
    return 0;
}

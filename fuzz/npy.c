/* Fuzzes NumPy's .npy. */
#include "common/npy_header.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_any_format, NPY_MAGIC, data, size);
    return 0;
}

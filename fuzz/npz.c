/* Fuzzes NumPy's .npz. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_any_format, "PK", data, size);
    return 0;
}

// The steps of a check are all queued, and a flag on the device cuts the needless ones short.
#pragma once

#include "cuda/ptx/grid.cuh"

// For the top of a kernel, before or after await_previous_kernel(). Without a flag it costs nothing.
__device__ inline bool is_skipped(const int32_t *skip)
{
    if (!skip)
        return false;
    await_previous_kernel();
    return *skip != 0;
}

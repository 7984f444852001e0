// Prefetching into the L2 cache: by one bulk instruction with GPU_TMA, and otherwise line by line.
#pragma once

#include "cuda/arch/compiled.cuh"

#include <cstdint>

// The ends of the range may be left out.
__device__ inline void prefetch_to_l2(const void *first, int bytes)
{
#if COMPILED_WITH(GPU_TMA)
    const int skipped = int(-reinterpret_cast<uintptr_t>(first) % 16), whole = (bytes - skipped) & ~15;
    if (whole > 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(static_cast<const char *>(first) + skipped),
                     "r"(whole));
#else
    constexpr int LINE_BYTES = 128;
#pragma unroll 1
    for (int done = 0; done < bytes; done += LINE_BYTES)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char *>(first) + done));
#endif
}

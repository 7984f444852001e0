// Reductions over a whole warp: one redux.sync with GPU_WARP_REDUCE, and shuffles without.
#pragma once

#include "cuda/arch/compiled.cuh"

__device__ inline unsigned warp_max(unsigned value)
{
#if COMPILED_WITH(GPU_WARP_REDUCE)
    return __reduce_max_sync(~0u, value);
#else
    for (int step = 16; step > 0; step /= 2)
        value = max(value, __shfl_xor_sync(~0u, value, step));
    return value;
#endif
}

__device__ inline unsigned warp_min(unsigned value)
{
    return ~warp_max(~value);
}

__device__ inline unsigned warp_sum(unsigned value)
{
#if COMPILED_WITH(GPU_WARP_REDUCE)
    return __reduce_add_sync(~0u, value);
#else
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_xor_sync(~0u, value, step);
    return value;
#endif
}

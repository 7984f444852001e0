// Values that the compiler knows to be the same in every lane. After a branch on any other value, it guards each vote
// and shuffle against divergence, which takes a tenth of the time of a loop that waits on them.
#pragma once

#include "cuda/ptx/grid.cuh"

// The first lane's value. The whole warp calls it.
__device__ inline int warp_uniform(int value)
{
    return __shfl_sync(~0u, value, 0);
}

template <class T> __device__ inline T *warp_uniform(T *shared)
{
    return static_cast<T *>(__cvta_shared_to_generic(uint32_t(warp_uniform(int(shared_address(shared))))));
}

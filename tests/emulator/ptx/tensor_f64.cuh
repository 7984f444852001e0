// The FP64 tensor instruction, from shuffles and multiply-adds.
#pragma once

#include <cuda_runtime.h>

inline void warp_multiply_add(double (&sum)[4], const double (&a)[4], const double (&b)[2])
{
    const int group = threadIdx.x % 32 / 4, in_group = threadIdx.x % 4;
    for (int depth = 0; depth < 8; depth++) {
        double left[2], right[2];
        for (int i = 0; i < 2; i++) {
            left[i] = __shfl_sync(~0u, a[depth / 4 * 2 + i], group * 4 + depth % 4);
            right[i] = __shfl_sync(~0u, b[depth / 4], (2 * in_group + i) * 4 + depth % 4);
        }
        for (int i = 0; i < 4; i++)
            sum[i] = fma(left[i / 2], right[i % 2], sum[i]);
    }
}

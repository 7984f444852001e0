// mma.sync on the f16 tensor cores with f32 sums. It needs GPU_HALF_MMA.
#pragma once

#include "cuda/ptx/ldmatrix.cuh"

// Adds the products of 16 lines on the left with 8 on the right, whose two words are those of the first and the second
// half of the depth. sums[i] belongs to left line lane / 4 + i / 2 * 8 and right line lane % 4 * 2 + i % 2.
__device__ inline void half_mma_m16n8k16(float (&sums)[4], const Fragment &left, uint32_t first, uint32_t second)
{
#if COMPILED_WITH(GPU_HALF_MMA_K16)
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left.words[0]), "r"(left.words[1]), "r"(left.words[2]), "r"(left.words[3]), "r"(first), "r"(second));
#else
#pragma unroll
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(left.words[2 * half]), "r"(left.words[2 * half + 1]), "r"(half ? second : first));
#endif
}

// ldmatrix, and mma.sync on the f16 tensor cores with f32 sums. They need GPU_HALF_MMA.
#pragma once

#include "cuda/ptx/grid.cuh"

// A warp's 16 lines of halves, 16 deep. Pair i is of line lane / 4 + i % 2 * 8, at depth lane % 4 * 2 + i / 2 * 8.
struct HalfFragment {
    uint32_t pairs[4];
};

// Lane l passes the address of the 16-byte piece l / 16 of line l % 16.
__device__ inline HalfFragment ldmatrix_x4(uint32_t address)
{
    HalfFragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
                 : "r"(address)
                 : "memory");
    return f;
}

// Adds the products of 16 lines on the left with 8 on the right, whose two pairs are those of the first and the second
// half of the depth. sums[i] belongs to left line lane / 4 + i / 2 * 8 and right line lane % 4 * 2 + i % 2.
__device__ inline void half_mma_m16n8k16(float (&sums)[4], const HalfFragment &left, uint32_t first, uint32_t second)
{
#if COMPILED_WITH(GPU_HALF_MMA_K16)
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left.pairs[0]), "r"(left.pairs[1]), "r"(left.pairs[2]), "r"(left.pairs[3]), "r"(first), "r"(second));
#else
#pragma unroll
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(left.pairs[2 * half]), "r"(left.pairs[2 * half + 1]), "r"(half ? second : first));
#endif
}

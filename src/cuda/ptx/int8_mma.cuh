// mma.sync on the int8 tensor cores, with unsigned bytes and sums that wrap. It needs GPU_INT8_MMA.
#pragma once

#include "cuda/ptx/ldmatrix.cuh"

// Adds the products of 16 lines on the left with 8 on the right, whose two words are those of the first and the second
// half of the depth. sums[i] belongs to left line lane / 4 + i / 2 * 8 and right line lane % 4 * 2 + i % 2.
__device__ inline void int8_mma_m16n8k32(unsigned (&sums)[4], const Fragment &left, uint32_t first, uint32_t second)
{
#if COMPILED_WITH(GPU_INT8_MMA_K32)
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
        "%3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(left.words[0]), "r"(left.words[1]), "r"(left.words[2]), "r"(left.words[3]), "r"(first), "r"(second));
#else
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])
            : "r"(left.words[i]), "r"(i / 2 ? second : first));
#endif
}

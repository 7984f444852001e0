// mma.sync on the FP64 tensor cores, whose multiply-adds are IEEE's. It needs GPU_FP64_MMA. Without
// GPU_FP64_MMA_M16, the larger shapes are made of m8n8k4.
#pragma once

#include "cuda/arch/compiled.cuh"

// Adds a 16 x 8 times an 8 x 8 matrix to a 16 x 8 one, all spread over a warp. With g = lane / 4 and t = lane % 4,
// a[i] is entry (g + i % 2 * 8, t + i / 2 * 4), b[i] is (t + i * 4, g), and sum[i] is (g + i / 2 * 8, 2 t + i % 2).
__device__ inline void mma_m16n8k8(double (&sum)[4], const double (&a)[4], const double (&b)[2])
{
#if COMPILED_WITH(GPU_FP64_MMA_M16)
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
                 "{%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+d"(sum[i % 2 * 2]), "+d"(sum[i % 2 * 2 + 1])
                     : "d"(a[i]), "d"(b[i / 2]));
#endif
}

// Twice the depth of mma_m16n8k8, with i running twice as far in a and b. It takes less power than two of those.
__device__ inline void mma_m16n8k16(double (&sum)[4], const double (&a)[8], const double (&b)[4])
{
#if COMPILED_WITH(GPU_FP64_MMA_M16)
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3},"
                 "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]), "d"(b[0]),
                   "d"(b[1]), "d"(b[2]), "d"(b[3]));
#else
    mma_m16n8k8(sum, {a[0], a[1], a[2], a[3]}, {b[0], b[1]});
    mma_m16n8k8(sum, {a[4], a[5], a[6], a[7]}, {b[2], b[3]});
#endif
}

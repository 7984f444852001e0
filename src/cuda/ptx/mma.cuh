// mma.sync on the FP64 tensor cores, whose multiply-adds are IEEE's. It needs GPU_FP64_MMA.
#pragma once

// Adds a 16 x 8 times an 8 x 8 matrix to a 16 x 8 one, all spread over a warp. With g = lane / 4 and t = lane % 4,
// a[i] is entry (g + i % 2 * 8, t + i / 2 * 4), b[i] is (t + i * 4, g), and sum[i] is (g + i / 2 * 8, 2 t + i % 2).
__device__ inline void mma_m16n8k8(double (&sum)[4], const double (&a)[4], const double (&b)[2])
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
                 "{%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

// Twice the depth of mma_m16n8k8, with i running twice as far in a and b. It takes less power than two of those.
__device__ inline void mma_m16n8k16(double (&sum)[4], const double (&a)[8], const double (&b)[4])
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3},"
                 "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]), "d"(b[0]),
                   "d"(b[1]), "d"(b[2]), "d"(b[3]));
}

// Twin of mma.sync on the FP64 tensor cores.
#pragma once

#include "cuda_runtime.h"

struct MmaOperands {
    double *sum;
    const double *a, *b;

    static void combine(MmaOperands *const *lanes)
    {
        for (int lane = 0; lane < 32; lane++)
            for (int i = 0; i < 4; i++)
                for (int depth = 0; depth < 8; depth++) {
                    const double left = lanes[lane / 4 * 4 + depth % 4]->a[depth / 4 * 2 + i / 2];
                    const double right = lanes[(lane % 4 * 2 + i % 2) * 4 + depth % 4]->b[depth / 4];
                    lanes[lane]->sum[i] = fma(left, right, lanes[lane]->sum[i]);
                }
    }
};

inline void mma_m16n8k8(double (&sum)[4], const double (&a)[4], const double (&b)[2])
{
    emulator::require_capability(80, "FP64 mma");
    MmaOperands mine{sum, a, b};
    emulator::in_warp(mine);
}

inline void mma_m16n8k16(double (&sum)[4], const double (&a)[8], const double (&b)[4])
{
    mma_m16n8k8(sum, {a[0], a[1], a[2], a[3]}, {b[0], b[1]});
    mma_m16n8k8(sum, {a[4], a[5], a[6], a[7]}, {b[2], b[3]});
}

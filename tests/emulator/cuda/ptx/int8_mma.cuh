// Twin of mma.sync on the int8 tensor cores.
#pragma once

#include "cuda/ptx/ldmatrix.cuh"

struct Int8MmaOperands {
    unsigned *sums;
    const Fragment *left;
    uint32_t right[2];

    static void combine(Int8MmaOperands *const *lanes)
    {
        for (int lane = 0; lane < 32; lane++)
            for (int i = 0; i < 4; i++)
                for (int word = 0; word < 8; word++)
                    lanes[lane]->sums[i] =
                        __dp4a(lanes[lane / 4 * 4 + word % 4]->left->words[word / 4 * 2 + i / 2],
                               lanes[(lane % 4 * 2 + i % 2) * 4 + word % 4]->right[word / 4], lanes[lane]->sums[i]);
    }
};

inline void int8_mma_m16n8k32(unsigned (&sums)[4], const Fragment &left, uint32_t first, uint32_t second)
{
    if (COMPILED_WITH(GPU_INT8_MMA_K32))
        emulator::require_capability(80, "mma.m16n8k32 on bytes");
    Int8MmaOperands mine{sums, &left, {first, second}};
    emulator::in_warp(mine);
}

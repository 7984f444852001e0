// ldmatrix, which loads the operands of the f16 and int8 tensor cores from shared memory.
#pragma once

#include "cuda/ptx/grid.cuh"

// A warp's 16 lines of 32 bytes. Word i is of line lane / 4 + i % 2 * 8, from byte lane % 4 * 4 + i / 2 * 16.
struct Fragment {
    uint32_t words[4];
};

// Lane l passes the address of the 16-byte piece l / 16 of line l % 16.
__device__ inline Fragment ldmatrix_x4(uint32_t address)
{
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"(address)
                 : "memory");
    return f;
}

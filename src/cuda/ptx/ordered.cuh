// A counter in global memory through which blocks hand each other data. What was written before an addition is there
// for whoever has seen that addition.
#pragma once

#include <cstdint>

__device__ inline void add_releasing(uint64_t *counter, uint64_t amount)
{
    asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(counter), "l"(amount) : "memory");
}

__device__ inline uint64_t load_acquiring(const uint64_t *counter)
{
    uint64_t bits;
    asm volatile("ld.acquire.gpu.global.b64 %0, [%1];" : "=l"(bits) : "l"(counter) : "memory");
    return bits;
}

// Loads the counter until it satisfies `is_wanted`.
template <class Test> __device__ inline uint64_t poll_acquiring(const uint64_t *counter, Test is_wanted)
{
    uint64_t bits;
    do
        bits = load_acquiring(counter);
    while (!is_wanted(bits));
    return bits;
}

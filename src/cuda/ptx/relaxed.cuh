// Loads and stores of 8 bytes that other blocks see whole, and at once. They go through L2 and order nothing else.
#pragma once

#include <cstdint>

__device__ inline void store_relaxed(uint64_t *to, uint64_t bits)
{
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(to), "l"(bits));
}

__device__ inline uint64_t load_relaxed(const uint64_t *from)
{
    uint64_t bits;
    asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(bits) : "l"(from));
    return bits;
}

// Loads from there again until `bits`, which came from there, satisfy `is_wanted`.
template <class Test> __device__ inline uint64_t poll_relaxed(const uint64_t *from, uint64_t bits, Test is_wanted)
{
    while (!is_wanted(bits))
        bits = load_relaxed(from);
    return bits;
}

// Repeats a step that loads in this way until it returns true.
template <class Step> __device__ inline void poll_until(Step step)
{
    while (!step())
        ;
}

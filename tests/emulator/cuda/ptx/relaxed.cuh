// Twin of the relaxed loads and stores. A thread that polls lets the others run.
#pragma once

#include "cuda_runtime.h"

inline void store_relaxed(uint64_t *to, uint64_t bits)
{
    *to = bits;
}

inline uint64_t load_relaxed(const uint64_t *from)
{
    return *from;
}

template <class Test> uint64_t poll_relaxed(const uint64_t *from, uint64_t bits, Test is_wanted)
{
    if (is_wanted(bits))
        return bits;
    emulator::wait_until("a word in global memory", [&] { return is_wanted(*from); });
    return *from;
}

template <class Step> void poll_until(Step step)
{
    if (!step())
        emulator::wait_until("words in global memory", step);
}

// Twin of the counters that order memory. A thread that polls lets the others run.
#pragma once

#include "cuda/ptx/relaxed.cuh"

inline void add_releasing(uint64_t *counter, uint64_t amount)
{
    *counter += amount;
}

inline uint64_t load_acquiring(const uint64_t *counter)
{
    return *counter;
}

template <class Test> uint64_t poll_acquiring(const uint64_t *counter, Test is_wanted)
{
    return poll_relaxed(counter, *counter, is_wanted);
}

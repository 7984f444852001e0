// Shuffles, votes and reductions within a warp.
#pragma once

#include "intrinsics/arithmetic.h"

constexpr int warpSize = 32;

namespace emulator {

uint64_t shuffle_bits(unsigned mask, uint64_t bits, int source);

template <class T> T shuffle(unsigned mask, T value, int source)
{
    static_assert(sizeof(T) <= sizeof(uint64_t));
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = shuffle_bits(mask, bits, source);
    memcpy(static_cast<void *>(&value), &bits, sizeof value);
    return value;
}

template <class T> struct Reduction {
    T value;
    T (*operation)(T, T);

    static void combine(Reduction *const *lanes)
    {
        Reduction *first = nullptr;
        for (int i = 0; i < warpSize; i++)
            if (lanes[i] && first)
                first->value = first->operation(first->value, lanes[i]->value);
            else if (lanes[i])
                first = lanes[i];
        for (int i = 0; i < warpSize; i++)
            if (lanes[i])
                lanes[i]->value = first->value;
    }
};

template <class T, class Operation> T reduce(unsigned mask, T value, Operation operation)
{
    Reduction<T> mine{value, operation};
    in_warp(mine, mask);
    return mine.value;
}

template <class T> struct Match {
    T value;
    unsigned equal_lanes;

    static void combine(Match *const *lanes)
    {
        for (int i = 0; i < warpSize; i++)
            for (int j = 0; lanes[i] && j < warpSize; j++)
                lanes[i]->equal_lanes |= unsigned(lanes[j] && lanes[j]->value == lanes[i]->value) << j;
    }
};

} // namespace emulator

template <class T> T __shfl_sync(unsigned mask, T value, int source, int width = warpSize)
{
    return emulator::shuffle(mask, value, (emulator::lane() & -width) | (source & (width - 1)));
}

template <class T> T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = warpSize)
{
    const int lane = emulator::lane(), source = lane ^ (flipped & 31);
    return emulator::shuffle(mask, value, source > (lane | (width - 1)) ? lane : source);
}

template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize)
{
    const int lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width + int(by) < width ? lane + int(by) : lane);
}

template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize)
{
    const int lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width >= int(by) ? lane - int(by) : lane);
}

template <class T> unsigned __match_any_sync(unsigned mask, T value)
{
    emulator::Match<T> mine{value, 0};
    emulator::in_warp(mine, mask);
    return mine.equal_lanes;
}

// clang-format off
template <class T> T __reduce_add_sync(unsigned mask, T x) { return emulator::reduce(mask, x, [](T a, T b) { return a + b; }); }
template <class T> T __reduce_min_sync(unsigned mask, T x) { return emulator::reduce(mask, x, [](T a, T b) { return min(a, b); }); }
template <class T> T __reduce_max_sync(unsigned mask, T x) { return emulator::reduce(mask, x, [](T a, T b) { return max(a, b); }); }
inline unsigned __reduce_or_sync(unsigned mask, unsigned x) { return emulator::reduce(mask, x, [](unsigned a, unsigned b) { return a | b; }); }
inline unsigned __reduce_and_sync(unsigned mask, unsigned x) { return ~__reduce_or_sync(mask, ~x); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return __reduce_or_sync(mask, unsigned(vote != 0) << emulator::lane()); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0u) { emulator::meet_in_warp(mask, nullptr, nullptr); }
// clang-format on

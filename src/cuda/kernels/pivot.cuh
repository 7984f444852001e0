// The search for a pivot: the largest |re| + |im|, compared exactly, and of equals the first.
#pragma once

#include "cuda/kernels/number.cuh"
#include "ptx/warp.cuh"

template <class T> struct Candidate {
    using Key = decltype(magnitude_bits(Real<T>{}));
    static constexpr int LOW_BITS = 8 * sizeof(Key) - 32;
    Key key; // its top word is 0 only for a row that is out of the running
    int position;

    __device__ static Candidate of(T value, int position)
    {
        return {magnitude_bits(pivot_size(value)) + (Key(1) << LOW_BITS), position};
    }

    __device__ static Candidate none() { return {0, INT32_MAX}; }

    __device__ bool beats(Candidate other) const
    {
        return (key > other.key) | ((key == other.key) & (position < other.position));
    }
};

// The lane with the best candidate. The top words nearly always decide, which takes one reduction and one vote.
template <class T> __device__ inline int best_lane(Candidate<T> mine)
{
    const unsigned high = unsigned(mine.key >> Candidate<T>::LOW_BITS), highest = warp_max(high);
    bool leads = high == highest;
    unsigned leaders = __ballot_sync(ALL_LANES, leads);
    if ((leaders & (leaders - 1)) != 0 && highest != 0) {
        if constexpr (Candidate<T>::LOW_BITS > 0)
            leads &= unsigned(mine.key) == warp_max(leads ? unsigned(mine.key) : 0);
        leads &= unsigned(mine.position) == warp_min(leads ? mine.position : INT32_MAX);
        leaders = __ballot_sync(ALL_LANES, leads);
    }
    return 31 - __clz(leaders);
}

// Under a zero pivot the whole column is zero, and stays so.
template <class T> __device__ inline Divisor<T> pivot_divisor(T pivot)
{
    return Divisor<T>::of(pivot == T{} ? from_real<T>(1) : pivot);
}

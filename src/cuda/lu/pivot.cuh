// The search for a pivot: the largest |re| + |im|, compared exactly, and of equals the first.
#pragma once

#include "cuda/number.cuh"
#include "cuda/ptx/warp.cuh"

template <class T> struct Candidate {
    using Key = decltype(magnitude_bits(Real<T>{}));
    static constexpr int LOW_BITS = 8 * sizeof(Key) - 32;
    static constexpr unsigned IN_THE_RUNNING = 1u << 31;
    Key key;
    int position;

    __device__ static Candidate of(T value, int position)
    {
        if constexpr (IS_COMPLEX<T>)
            return {magnitude_bits(pivot_size(value)) | Key(IN_THE_RUNNING) << LOW_BITS, position};
        else
            return {magnitude_bits(value) | Key(IN_THE_RUNNING) << LOW_BITS, position};
    }

    __device__ static Candidate none() { return {0, INT32_MAX}; }

    __device__ unsigned high() const { return unsigned(key >> LOW_BITS); }

    __device__ bool beats(Candidate other) const
    {
        return (key > other.key) | ((key == other.key) & (position < other.position));
    }
};

// The lane with the best candidate.
template <class T> __device__ inline int best_lane(Candidate<T> mine)
{
    bool leads = mine.high() == warp_max(mine.high());
    if constexpr (Candidate<T>::LOW_BITS > 0)
        leads &= unsigned(mine.key) == warp_max(leads ? unsigned(mine.key) : 0);
    leads &= unsigned(mine.position) == warp_min(leads ? mine.position : INT32_MAX);
    return 31 - __clz(__ballot_sync(ALL_LANES, leads));
}

// Finds the best among the warp's candidates, of which a lane has EACH; several lanes may have the same one.
// Indices are below INDICES, a power of two, and take the place of the low bits of the keys, so that one reduction
// nearly always finds the winner. Work can start on the likely winner while it is being checked.
template <int INDICES, class T, int EACH> class Search {
    const Candidate<T> (&mine)[EACH];
    const int first_index;
    unsigned packed[EACH], best = 0;

  public:
    __device__ Search(const Candidate<T> (&mine)[EACH], int first_index) : mine(mine), first_index(first_index)
    {
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            packed[i] = (mine[i].high() & -unsigned(INDICES)) | (first_index + i * WARP);
            best = max(best, packed[i]);
        }
        best = warp_max(best);
    }

    __device__ unsigned likely_index() const
    {
        return best % INDICES;
    }
    __device__ bool is_extreme() const
    {
        return best >= INDICES && !is_moderate<T>(best & INT32_MAX);
    }

    __device__ bool is_near_tie() const
    {
        bool near = false;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            near |= ((packed[i] ^ best) - 1 < INDICES - 1) & (mine[i].high() != 0);
        return __any_sync(ALL_LANES, near);
    }

    __device__ unsigned exact_index() const
    {
        Candidate<T> exact = mine[0];
        int index = first_index;
#pragma unroll
        for (int i = 1; i < EACH; i++)
            if (mine[i].beats(exact))
                exact = mine[i], index = first_index + i * WARP;
        return from_lane(index, best_lane(exact));
    }
};

// Under a zero pivot the whole column is zero, and stays so.
template <class T> __device__ inline Divisor<T> pivot_divisor(T pivot)
{
    return Divisor<T>::of(pivot == T{} ? from_real<T>(1) : pivot);
}

// What the kernels of the split product hand each other, and the guard that reads it.
//
// Scaled entries lie below 2^15. High and low half together hold one to within 2^-23 of itself or, below 2^-2, to
// within 2^-25. The bound allows k 2^-24 |a| . |b|, and the latter errors may have half of that. Down to 4 / k they
// take a quarter at most. Entries below that are tiny, and each adds up to 2^-10 to a sum, so the guard accepts a sum
// if their total is within the other quarter. Zeros are exact, and count for nothing.
#pragma once

#include "cuda/gemm/problem.cuh"
#include "cuda/gemm/split.h"

constexpr int TOP_EXPONENT = 15;
constexpr float LARGE_ENTRY = 0x1p8f;

// Entries of a line this deep are tiny below this size, which is never less than the least normal half.
inline float tiny_entry_for(int64_t depth)
{
    return fminf(fmaxf(4 / float(depth), 0x1p-14f), 0x1p-2f);
}

// A slab is a step's worth of a tile's lines, in two halves of the depth. In each half a line has 32 entries of the
// high plane and then the same of the low one, with the swizzle that ptx/wgmma.cuh describes. A slice is 16 entries.
// Of every 16 lines of a complex operand, 8 are real parts and 8 the imaginary parts that go with them.
constexpr int SLICE_BYTES = 32, LOW_PLANE = 2 * SLICE_BYTES, LINE_BYTES = 2 * LOW_PLANE;
constexpr int HALF_SLAB_BYTES = SPLIT_LINES * LINE_BYTES, SLAB_BYTES = 2 * HALF_SLAB_BYTES;
template <class T> constexpr int TILE_LINES = IS_COMPLEX<T> ? SPLIT_LINES / 2 : SPLIT_LINES;

// Each consumer warp computes a band of a tile's columns.
constexpr int BANDS = 8;

struct alignas(8) LineScale {
    int large;          // its count of large entries; over the depth if all are 0, and far below 0 with NaN or Inf
    int16_t exponent;   // the line is its planes times 2^exponent
    uint16_t safe_bits; // the top half of min_safe_sum

    // The size from which a sum is safe from this line's tiny entries: -Inf if all are 0, and NaN with NaN or Inf.
    __device__ float min_safe_sum() const { return __uint_as_float(unsigned(safe_bits) << 16); }
};

struct alignas(16) LineFacts {
    LineScale scale;
    int first, end; // the entries other than zero lie between these depths
};

// A strip of lines has a summary, and a tile's is the union of its strips'. A low bit says that some entry in that
// stretch of the depth isn't zero. A line is peaked if it has many tiny entries, and its large ones are few or close
// together.
constexpr int STRIP_LINES = 16, STRETCHES = 30;
constexpr unsigned ALL_STRETCHES = (1u << STRETCHES) - 1, HAS_PEAKED_LINES = 1u << 30, HAS_BAD_LINES = 1u << 31;

// If two lines together have more large entries than the depth, two of those meet. Then |a| . |b| is at least 2^16,
// which is enough even if all the others are tiny.
__device__ inline bool large_entries_meet(int large_in_a, int large_in_b, int depth)
{
    return large_in_a + large_in_b > depth;
}

// The larger part of a complex number stands for its size. NaN wins.
template <class T> __device__ inline uint32_t size_bits(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return max(magnitude_bits(x.re), magnitude_bits(x.im));
    else
        return magnitude_bits(x);
}

// A line with NaN or Inf makes its sums NaN, which are never accepted.
template <class T> __device__ inline bool is_surely_safe(T sum, LineScale a, float min_safe_sum_of_b)
{
    return __uint_as_float(size_bits(sum)) >= a.min_safe_sum() + min_safe_sum_of_b;
}

template <class T> __device__ inline bool is_accepted(T sum, const LineFacts &a, const LineFacts &b, int depth)
{
    const bool are_apart = max(a.first, b.first) >= min(a.end, b.end) && size_bits(sum) == 0;
    return are_apart || large_entries_meet(a.scale.large, b.scale.large, depth) ||
           is_surely_safe(sum, a.scale, b.scale.min_safe_sum());
}

// x 2^exponent, for exponents of up to twice the usual range.
template <class T> __device__ inline T times_power_of_two(T x, int exponent)
{
    const int within = min(max(exponent, -252), 252), half = within >> 1;
    return x * __int_as_float((127 + half) << 23) * __int_as_float((127 + within - half) << 23);
}

// One operand in scratch memory. A broadcast operand is stored once.
template <class T> struct Planes {
    char *slabs;
    LineFacts *facts;
    unsigned *summaries;
    int64_t tiles, count;
    int steps;
    unsigned stretches_a_step; // with 24 bits of fraction

    Planes(view lines, const split_space &space, int side)
        : slabs(static_cast<char *>(space.planes[side])), facts(static_cast<LineFacts *>(space.facts[side])),
          summaries(static_cast<unsigned *>(space.summaries[side])), tiles(divide_up(lines.rows, TILE_LINES<T>)),
          count(distinct_members(lines).count), steps(int(divide_up(lines.cols, SPLIT_STEP))),
          stretches_a_step((STRETCHES << 24) / steps)
    {
    }

    __device__ int64_t index(unsigned member, unsigned tile) const { return (count > 1 ? member * tiles : 0) + tile; }
    __device__ char *slabs_of(int64_t index) const { return slabs + index * steps * SLAB_BYTES; }
    __device__ LineFacts *facts_of(int64_t index) const { return facts + index * TILE_LINES<T>; }
    __device__ unsigned *summaries_of(int64_t index) const { return summaries + index * (TILE_LINES<T> / STRIP_LINES); }

    // Only a tile of which half the strips have peaked lines counts as having them.
    __device__ unsigned summary_of(unsigned member, unsigned tile) const
    {
        constexpr int STRIPS = TILE_LINES<T> / STRIP_LINES;
        unsigned all = 0, peaked = 0;
#pragma unroll
        for (int i = 0; i < STRIPS / 4; i++) {
            const auto four = reinterpret_cast<const Pack<unsigned> *>(summaries_of(index(member, tile)))[i];
#pragma unroll
            for (const unsigned summary : four.entries)
                all |= summary, peaked += (summary & HAS_PEAKED_LINES) != 0;
        }
        return 2 * peaked >= STRIPS ? all : all & ~HAS_PEAKED_LINES;
    }

    __device__ unsigned stretch_of(int step) const
    {
        return step * stretches_a_step >> 24;
    }
    __device__ int first_step_of(unsigned stretch) const
    {
        return min(int(((stretch << 24) + stretches_a_step - 1) / stretches_a_step), steps);
    }
};

template <class Function> auto for_single_type(int type, Function function)
{
    return is_complex(type) ? function(Complex<float>{}) : function(float{});
}

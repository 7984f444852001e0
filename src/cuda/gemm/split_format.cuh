// What the kernels of the split product hand each other, and the guard that reads it.
//
// Scaled entries lie below 2^15. High and low half together hold one to within 2^-23 of itself, unless it is tiny:
// below 2^-2 the error is 2^-25, whatever the entry. Against the other line, each tiny entry thus adds up to 2^-10 to
// the sum. The guard accepts a sum if that total is at most half of what the bound allows, k 2^-24 |a| . |b|.
#pragma once

#include "cuda/gemm/problem.cuh"
#include "cuda/gemm/split.h"

constexpr int TOP_EXPONENT = 15;
constexpr float TINY_ENTRY = 0x1p-2f, LARGE_ENTRY = 0x1p8f;

// A slab is a step's worth of a tile's lines, in two halves of the depth. In each half a line has 32 entries of the
// high plane and then the same of the low one, with the swizzle that ptx/wgmma.cuh describes. A slice is 16 entries.
// Of every 16 lines of a complex operand, 8 are real parts and 8 the imaginary parts that go with them.
constexpr int SLICE_BYTES = 32, LOW_PLANE = 2 * SLICE_BYTES, LINE_BYTES = 2 * LOW_PLANE;
constexpr int HALF_SLAB_BYTES = SPLIT_LINES * LINE_BYTES, SLAB_BYTES = 2 * HALF_SLAB_BYTES;
template <class T> constexpr int TILE_LINES = IS_COMPLEX<T> ? SPLIT_LINES / 2 : SPLIT_LINES;

// Each consumer warp computes a band of a tile's columns.
constexpr int BANDS = UNDONE_BANDS;

struct alignas(8) LineScale {
    int exponent; // the line is its planes times 2^exponent
    int large;    // its count of large entries; over the depth if all are 0, and far below 0 with NaN or Inf
};

struct alignas(16) LineFacts {
    LineScale scale;
    float min_safe_sum; // the size from which a sum is safe from this line's tiny entries
    unsigned occupied;  // which 32nds of the depth have entries other than zero
};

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
template <class T> __device__ inline bool is_accepted(T sum, const LineFacts &a, const LineFacts &b, int depth)
{
    const float min_sum = (a.occupied & b.occupied) != 0 ? a.min_safe_sum + b.min_safe_sum : 0;
    return large_entries_meet(a.scale.large, b.scale.large, depth) || __uint_as_float(size_bits(sum)) >= min_sum;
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
    int64_t tiles, count;
    int steps;

    Planes(view lines, void *slabs, void *facts)
        : slabs(static_cast<char *>(slabs)), facts(static_cast<LineFacts *>(facts)),
          tiles(divide_up(lines.rows, TILE_LINES<T>)), count(distinct_members(lines).count),
          steps(int(divide_up(lines.cols, SPLIT_STEP)))
    {
    }

    __device__ int64_t index(unsigned member, unsigned tile) const { return (count > 1 ? member * tiles : 0) + tile; }
    __device__ char *slabs_of(int64_t index) const { return slabs + index * steps * SLAB_BYTES; }
    __device__ LineFacts *facts_of(int64_t index) const { return facts + index * TILE_LINES<T>; }
};

template <class Function> auto for_single_type(int type, Function function)
{
    return is_complex(type) ? function(Complex<float>{}) : function(float{});
}

// Where the kernels of the int8 product find what they hand each other.
#pragma once

#include "cuda/gemm/int8/int8.h"
#include "cuda/gemm/int8/moduli.cuh"
#include "cuda/gemm/problem.cuh"

#include <limits>

namespace int8 {

template <class T> constexpr int DIGITS = std::numeric_limits<Real<T>>::digits;
template <class T> constexpr int PARTS = IS_COMPLEX<T> ? 2 : 1;
// The 32-bit words of a scaled entry: as many as its own type has, or for data of wide range, one more.
template <class T> constexpr int USUAL_WORDS = sizeof(Real<T>) / 4;
template <class T> constexpr int USUAL_BITS = (32 * USUAL_WORDS<T> - 2) * BIT;
// In single precision, the sums must stay within the range of a float.
template <class T> constexpr int MODULI_LIMIT = sizeof(Real<T>) == 4 ? 12 : MODULUS_COUNT<IS_COMPLEX<T>>;

template <class T> __device__ inline Real<T> part_of(T x, int part)
{
    if constexpr (IS_COMPLEX<T>)
        return part ? x.im : x.re;
    else
        return x;
}

// What a strip of lines, or any larger group, has at most. All but ZEROS are logarithms. GM is a line's largest
// magnitude, times the k-th root of the product of its nonzero magnitudes over that; without zeros, its geometric mean.
enum Fact {
    NORM,    // the 2-norm
    WIDTH,   // the 2-norm over the lowest bit that is set in any entry
    SPREAD,  // the 2-norm over GM
    PEAK,    // the root mean square, or half the largest magnitude if that is more, over GM
    DEFICIT, // the largest magnitude over GM
    ZEROS
};
constexpr int NORM_OF_ZEROS = -(1 << 20), NORM_OF_NOT_FINITE = 1 << 24;

// The exponent by which a line with this norm is scaled.
__device__ inline int scale_exponent(int bits, int norm)
{
    return (bits - norm) >> 8;
}

HOST_AND_DEVICE int64_t strips_of(int64_t lines)
{
    return divide_up(lines, INT8_STRIP);
}

// The planes of one operand's piece: for each member, slab of lines and plane, the whole depth.
struct Planes {
    unsigned char *data;
    int64_t plane_bytes;
    int slabs, max_planes;

    Planes(const int8_job &job, int side)
        : data(job.operands[side].planes), plane_bytes(round_up(job.p.a.cols, INT8_STEP) * INT8_LINES),
          slabs(int(divide_up(job.operands[side].count, INT8_LINES))),
          max_planes(job.max_moduli * planes_per_modulus(job.p.c.type))
    {
    }

    // A slab past the last stands for the last, since its results aren't used.
    __device__ unsigned char *of(unsigned member, int slab, int plane) const
    {
        return data + ((int64_t(member) * slabs + min(slab, slabs - 1)) * max_planes + plane) * plane_bytes;
    }
};

// The planes of a piece of C, in tiles of one slab by two, and the guard's word on them.
// In a plane of a tile, a group of 32 columns has four runs of 256 words. Run t has the columns 8 j + 2 t + e in byte
// j, and the rows 16 p + 8 h + g in word 32 p + 4 g + 2 h + e, which is nearly how the tensor cores leave them.
struct Sums {
    static constexpr int ROWS = INT8_LINES, COLS = 2 * INT8_LINES, PLANE_BYTES = ROWS * COLS;
    static constexpr int GROUP_COLS = 32, RUNS = 4, RUN_BYTES = ROWS * GROUP_COLS / RUNS;
    static_assert(COLS == INT8_GUARD_SIDE);

    unsigned char *data;
    const int8_decision *decisions;
    undone_tiles undone;
    triangle_of_c triangle;
    int top, left, down, across, max_planes, planes_per_modulus;

    explicit Sums(const int8_job &job)
        : data(job.sums), decisions(job.decisions), undone(job.undone), triangle(job.p.triangle),
          top(int(job.operands[0].first)), left(int(job.operands[1].first)),
          down(int(divide_up(job.operands[0].count, ROWS))), across(int(divide_up(job.operands[1].count, COLS))),
          max_planes(job.max_moduli * ::planes_per_modulus(job.p.c.type)),
          planes_per_modulus(::planes_per_modulus(job.p.c.type))
    {
    }

    __device__ unsigned char *of(TilePlace place, int plane) const
    {
        return data + (((int64_t(place.member) * across + place.across) * down + place.down) * max_planes + plane) *
                          PLANE_BYTES;
    }

    // The number of planes that a tile needs, which is 0 if the guard's tile around it is rejected or isn't wanted.
    __device__ int planes_for(TilePlace place) const
    {
        const int row = (top + place.down * ROWS) / INT8_GUARD_SIDE, col = left / INT8_GUARD_SIDE + place.across;
        const int8_decision &decision = decisions[place.member];
        if (!touches(triangle, row * INT8_GUARD_SIDE, col * INT8_GUARD_SIDE, INT8_GUARD_SIDE, INT8_GUARD_SIDE) ||
            (decision.rejected_tiles > 0 && *undone_at(undone, place.member, row, col)))
            return 0;
        return decision.moduli * planes_per_modulus;
    }
};

// The row of a tile that the word of a run with this thread's number belongs to.
__device__ inline int row_in_tile()
{
    return threadIdx.x / WARP * 16 + threadIdx.x % WARP / 4 + threadIdx.x / 2 % 2 * 8;
}

__device__ inline unsigned low_bytes(unsigned first, unsigned second, unsigned third, unsigned fourth)
{
    return __byte_perm(__byte_perm(first, second, 0x40), __byte_perm(third, fourth, 0x40), 0x5410);
}

static __constant__ const Moduli MODULI_OF[2] = {ALL_MODULI<false>, ALL_MODULI<true>};

// Reduces a warp's sums in 16 rows and one group of columns, as mma and wgmma leave them, and stores them in `plane`.
__device__ inline void store_sums(unsigned char *plane, int piece_of_rows, int group, const Modulus &modulus,
                                  const unsigned *sums)
{
    const int lane = threadIdx.x % WARP;
    const auto word = [&](int w) {
        const auto byte = [&](int j) { return modulus.reduce(__dp4a(sums[4 * j + w], modulus.weights[0][0], 0u)); };
        return low_bytes(byte(0), byte(1), byte(2), byte(3));
    };
    uint4 *const run = reinterpret_cast<uint4 *>(plane + (group * Sums::RUNS + lane % 4) * Sums::RUN_BYTES);
    __stcs(run + 8 * piece_of_rows + lane / 4, make_uint4(word(0), word(1), word(2), word(3)));
}

// What the kernels that multiply planes are given.
struct PlaneProblem {
    Planes a, b;
    Sums sums;

    explicit PlaneProblem(const int8_job &job) : a(job, 0), b(job, 1), sums(job) {}

    __device__ const Modulus &modulus_of(int plane) const
    {
        const int complex = sums.planes_per_modulus - 1;
        return MODULI_OF[complex].each[plane >> complex];
    }
};

// The piece's shape, as the order of tiles takes it.
inline view piece_shape(const int8_job &job, int64_t count)
{
    return shaped(job.p.c.type, job.operands[0].count, job.operands[1].count, count, false);
}

} // namespace int8

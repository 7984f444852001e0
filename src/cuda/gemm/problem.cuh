// A product as its kernels take it.
#pragma once

#include "cuda/gemm/schedule.cuh"
#include "cuda/launch.cuh"
#include "cuda/ptx/prefetch.cuh"
#include "cuda/ptx/warp.cuh"
#include "cuda/skip.cuh"

// A real factor touches each part alone, so that an Inf in one doesn't become a NaN in the other.
template <class T> __device__ inline T scaled(T factor, T x)
{
    if constexpr (IS_COMPLEX<T>)
        return factor.im == 0 ? x * factor.re : factor * x;
    else
        return factor * x;
}

// The epilogue's arithmetic: alpha times a sum of products, plus beta times the old entry of c.
template <class T> struct LinearCombination {
    T alpha, beta;
    bool reads_c;

    LinearCombination(scalar alpha, scalar beta)
        : alpha(from_scalar<T>(alpha)), beta(from_scalar<T>(beta)), reads_c(!scalar_equals(beta, 0))
    {
    }

    // `old` is 0 where c isn't read.
    template <class Sum> __device__ T operator()(Sum sum, T old) const
    {
        const Sum kept = converted<Sum>(scaled(beta, old));
        if constexpr (IS_COMPLEX<T>)
            return converted<T>(scaled(converted<Sum>(alpha), sum) + kept);
        else
            return T(fma(Sum(alpha), sum, kept));
    }
};

// B is kept transposed, so that both operands are lines (rows of A, columns of B) by depth.
template <class T> struct Problem {
    Matrix<T> c, a, b;
    LinearCombination<T> combination;
    TileOrder tiles;
    int64_t shortfall;
    unsigned first_short; // the first member that has the shortfall
    const int32_t *skip;

    Problem(const product &p, tile_shape tile)
        : c(p.c), a(p.a), b(transposed(p.b)), combination(p.alpha, p.beta), tiles(p.c, tile), shortfall(p.shortfall),
          first_short(unsigned(p.c.count - (p.slice_depth ? p.a.count : 1))), skip(p.skip)
    {
    }

    __device__ int64_t depth(unsigned member) const { return a.cols - (member >= first_short ? shortfall : 0); }

    // Prefetches a tile of C into L2. At least as many threads must call this as the tile has columns.
    __device__ void prefetch_tile(TilePlace place, int rows, int cols) const
    {
        const int64_t top = int64_t(place.down) * rows, col = int64_t(place.across) * cols + threadIdx.x;
        if (combination.reads_c && c.row_stride == 1 && int(threadIdx.x) < cols && col < c.cols)
            prefetch_to_l2(&c.member(place.member)(top, col), int(smaller(c.rows - top, rows) * sizeof(T)));
    }
};

// The first of a tile's words.
__device__ inline uint32_t *undone_at(const undone_tiles &undone, int64_t member, int64_t down, int64_t across)
{
    return undone.words + ((member * undone.down + down) * undone.across + across) * (undone.side / 32);
}

__device__ inline int warp_signed_min(int value)
{
    constexpr unsigned SIGN = 1u << 31;
    return int(warp_min(unsigned(value) ^ SIGN) ^ SIGN);
}

// How many of the `size` indices from `first` on lie below `end`.
__device__ inline int part_inside(int64_t first, int size, int64_t end)
{
    return int(smaller(end - first, size));
}

// Calls `function` with the tile that Tiles<T> has under the name `size`.
template <template <class> class Tiles, class Function> auto for_tile(int type, tile_size size, Function function)
{
    return for_type(type, [&](auto zero) {
        using Choice = Tiles<decltype(zero)>;
        switch (size) {
        case TILE_THIN: return function(typename Choice::Thin{});
        case TILE_SMALL: return function(typename Choice::Small{});
        case TILE_MEDIUM: return function(typename Choice::Medium{});
        case TILE_LARGE: return function(typename Choice::Large{});
        case TILE_HUGE: break;
        }
        return function(typename Choice::Huge{});
    });
}

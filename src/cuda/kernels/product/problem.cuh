// A product as its kernels take it, and the order of its tiles.
#pragma once

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/product/product.h"

// A real factor touches each part alone, so that an Inf in one doesn't become a NaN in the other.
template <class T> __device__ inline T scaled(T factor, T x)
{
    if constexpr (IS_COMPLEX<T>)
        return factor.im == 0 ? x * factor.re : factor * x;
    else
        return factor * x;
}

template <class To, class From> __device__ inline To converted(From x)
{
    if constexpr (IS_COMPLEX<To>)
        return {Real<To>(x.re), Real<To>(x.im)};
    else
        return To(x);
}

// The double-precision type of the same kind.
template <class T> using Wide = std::conditional_t<IS_COMPLEX<T>, Complex<double>, double>;

// How a sum of products becomes an entry of c.
template <class T> struct Update {
    T alpha, beta;
    bool reads_c;

    Update(scalar alpha, scalar beta)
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

struct TilePlace {
    unsigned member, down, across;
};

// Tiles are numbered in bands of a few tile rows, so that those in work together share their operands in L2.
struct TileOrder {
    unsigned down, across, band;
    int64_t count;

    TileOrder(view c, tile_shape tile)
        : down(unsigned(divide_up(c.rows, tile.rows))), across(unsigned(divide_up(c.cols, tile.cols))),
          band(1536 / tile.rows), count(int64_t(down) * across * c.count)
    {
    }

    __device__ TilePlace operator[](unsigned index) const
    {
        const unsigned member = index / (down * across), in_member = index % (down * across);
        const unsigned top = in_member / across / band * band, in_band = in_member - top * across;
        const unsigned height = min(band, down - top);
        return {member, top + in_band % height, in_band / height};
    }
};

// B is kept transposed, so that both operands are lines (rows of A, columns of B) by depth.
template <class T> struct Problem {
    Matrix<T> c, a, b;
    Update<T> update;
    TileOrder tiles;

    Problem(const product &p, tile_shape tile)
        : c(p.c), a(p.a), b(transposed(p.b)), update(p.alpha, p.beta), tiles(p.c, tile)
    {
    }
};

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
        default: return function(typename Choice::Large{});
        }
    });
}

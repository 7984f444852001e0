// A product as its kernels take it, and the order of its tiles.
#pragma once

#include "cuda/gemm/product.h"
#include "cuda/launch.cuh"

// A real factor touches each part alone, so that an Inf in one doesn't become a NaN in the other.
template <class T> __device__ inline T scaled(T factor, T x)
{
    if constexpr (IS_COMPLEX<T>)
        return factor.im == 0 ? x * factor.re : factor * x;
    else
        return factor * x;
}

// How a sum of products becomes an entry of c.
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

struct TilePlace {
    unsigned member, down, across;
};

// Division of numbers below 2^31 by a fixed one, as a multiplication.
struct Divider {
    unsigned divisor, shift, factor;

    Divider(int64_t by)
        : divisor(unsigned(smaller(by, INT32_MAX))), shift(divisor > 1 ? 63 - __builtin_clz(divisor - 1) : 31),
          factor(unsigned((1ull << shift) / divisor + 1))
    {
    }

    // Leaves the remainder in `number`.
    __device__ unsigned take_quotient(unsigned &number) const
    {
        const unsigned quotient = unsigned(uint64_t(number) * factor >> shift);
        number -= quotient * divisor;
        return quotient;
    }
};

// Tiles are numbered in stripes of a few tile rows, so that those in work together share their operands in L2.
struct TileOrder {
    static constexpr int STRIPE_ROWS = 1536;
    int64_t down, across, count;
    Divider height, last_height, per_stripe, per_member;

    TileOrder(view c, tile_shape tile)
        : down(divide_up(c.rows, tile.rows)), across(divide_up(c.cols, tile.cols)), count(down * across * c.count),
          height(STRIPE_ROWS / tile.rows), last_height((down - 1) % height.divisor + 1),
          per_stripe(height.divisor * across), per_member(down * across)
    {
    }

    __device__ TilePlace operator[](unsigned index) const
    {
        const unsigned member = per_member.take_quotient(index), top = per_stripe.take_quotient(index) * height.divisor;
        const Divider own_height = top + height.divisor < unsigned(down) ? height : last_height;
        const unsigned column = own_height.take_quotient(index);
        return {member, top + index, column};
    }
};

// B is kept transposed, so that both operands are lines (rows of A, columns of B) by depth.
template <class T> struct Problem {
    Matrix<T> c, a, b;
    LinearCombination<T> combination;
    TileOrder tiles;
    int64_t shortfall;

    Problem(const product &p, tile_shape tile)
        : c(p.c), a(p.a), b(transposed(p.b)), combination(p.alpha, p.beta), tiles(p.c, tile), shortfall(p.shortfall)
    {
    }

    __device__ int64_t depth(unsigned member) const { return a.cols - (member == c.count - 1 ? shortfall : 0); }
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
        case TILE_LARGE: return function(typename Choice::Large{});
        default: return function(typename Choice::Huge{});
        }
    });
}

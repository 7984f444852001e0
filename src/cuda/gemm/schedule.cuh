// The order of a product's tiles, and the persistent schedule that deals them out to blocks.
#pragma once

#include "cuda/gemm/product.h"
#include "cuda/number.cuh"

#include <cstdint>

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

// Tiles are numbered in stripes of a few tile rows, so that tiles which are computed at the same time share their
// operands in L2.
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

// A worker is a block or a cluster, and a wave is as many workers as are resident at once. Each worker takes up to
// `run` tiles, a wave apart, and then exits.
struct PersistentSchedule {
    unsigned wave, run, tiles;

    PersistentSchedule(int64_t tiles, int64_t resident, int64_t max_run)
        : wave(unsigned(smaller(resident, tiles))), run(unsigned(smaller(max_run, divide_up(tiles, wave)))),
          tiles(unsigned(tiles))
    {
    }

    int64_t workers() const
    {
        const int64_t per_wave = int64_t(wave) * run;
        return tiles / per_wave * wave + smaller(tiles % per_wave, wave);
    }

    template <class Visit> __device__ void each_tile(unsigned worker, Visit visit) const
    {
        unsigned index = worker / wave * wave * run + worker % wave;
        const unsigned end = min(tiles, index + wave * run);
#pragma unroll 1
        for (; index < end; index += wave)
            visit(index);
    }
};

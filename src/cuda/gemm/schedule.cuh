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

// Folds the tiles of a triangle into a rectangle, so that a persistent schedule deals each block its share of those
// that are wanted. The lines of tiles are the columns of a lower triangle, or the rows of an upper one. Each is paired
// with the line at the other end, and the two fill a line of the rectangle from its two ends.
struct TriangleFold {
    int sign, line_bits, along_bits; // the last two are the logarithms of a tile's sides
    int lines, length, folded_length = 0;
    int64_t offset;

    TriangleFold(triangle_of_c t, view c, tile_shape tile)
        : sign(t.sign), line_bits(__builtin_ctz(sign > 0 ? tile.cols : tile.rows)),
          along_bits(__builtin_ctz(sign > 0 ? tile.rows : tile.cols)),
          lines(int(divide_up(sign > 0 ? c.cols : c.rows, 1 << line_bits))),
          length(int(divide_up(sign > 0 ? c.rows : c.cols, 1 << along_bits))), offset(-t.sign * t.offset)
    {
        for (int line = 0; sign != 0 && 2 * line < lines; line++)
            folded_length = int(larger(larger(folded_length, 1), wanted_in(line) + wanted_in_partner_of(line)));
    }

    // The shape that has as many tiles as the rectangle.
    view folded(view c) const
    {
        const int64_t across = int64_t((lines + 1) / 2) << line_bits, along = int64_t(folded_length) << along_bits;
        return sign == 0 ? c : shaped(c.type, sign > 0 ? along : across, sign > 0 ? across : along, c.count, false);
    }

    // Turns a place in the rectangle into one in C, or returns false if it stands for none.
    __device__ bool unfold(TilePlace &place) const
    {
        if (sign == 0)
            return true;
        int line = sign > 0 ? place.across : place.down, along = sign > 0 ? place.down : place.across;
        if (along >= wanted_in(line)) {
            along = folded_length - 1 - along;
            if (along >= wanted_in_partner_of(line))
                return false;
            line = lines - 1 - line;
        }
        place.down = sign > 0 ? length - 1 - along : line;
        place.across = sign > 0 ? line : length - 1 - along;
        return true;
    }

  private:
    __host__ __device__ int wanted_in(int line) const
    {
        return length - int(smaller(larger((int64_t(line) << line_bits) + offset, 0) >> along_bits, length));
    }

    __host__ __device__ int wanted_in_partner_of(int line) const
    {
        return 2 * line + 1 == lines ? 0 : wanted_in(lines - 1 - line);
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

// A partial product computes only some of C: one triangle, or what the guard of an emulated product has left undone.
#pragma once

#include "cuda/gemm/problem.cuh"

// The entries of one tile that are wanted. It converts to false if there are none.
struct SomeEntries {
    uint64_t counts; // for each band of the guard's tile, how many of its last columns
    int band_bits, first_col;
    int sign, offset; // of the triangle, as seen from this tile

    __device__ explicit operator bool() const { return counts != 0; }

    __device__ bool has_column(int col) const
    {
        const int from_end = (1 << band_bits) - ((first_col + col) & ((1 << band_bits) - 1));
        return from_end <= int(counts >> ((first_col + col) >> band_bits) * 8 & 255);
    }
};

struct Selection {
    undone_tiles undone;
    triangle_of_c triangle;
    int side_bits;

    Selection(const product &p, undone_tiles undone)
        : undone(undone), triangle(p.triangle), side_bits(undone.words ? __builtin_ctz(undone.side) : 8)
    {
    }

    // The kernel's tiles must divide the guard's.
    template <class Tile> __device__ SomeEntries in_tile(TilePlace place) const
    {
        const int64_t top = int64_t(place.down) * Tile::ROWS, left = int64_t(place.across) * Tile::COLS;
        if (!touches(triangle, top, left, Tile::ROWS, Tile::COLS))
            return {};
        const bool is_cut = is_cut_by(triangle, top, left, Tile::ROWS, Tile::COLS);
        static_assert(UNDONE_BANDS == 1 << 3);
        return {undone.words ? undone_at(undone, place.member, top >> side_bits, left >> side_bits) : ~uint64_t(0),
                side_bits - 3, int(left & ((1 << side_bits) - 1)), is_cut ? triangle.sign : 0,
                int(top - left + triangle.offset)};
    }
};

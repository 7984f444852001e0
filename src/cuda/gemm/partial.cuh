// A partial product computes only some of C: one triangle, or what the guard of an emulated product has left undone.
#pragma once

#include "cuda/gemm/problem.cuh"

// The entries of one tile that are wanted. It converts to false if there are none.
struct SomeEntries {
    const uint32_t *columns; // a bit for each, or null for all
    int sign, offset;        // of the triangle, as seen from this tile
    bool any;

    __device__ explicit operator bool() const { return any; }
    __device__ bool has_column(int col) const { return !columns || (columns[col / 32] >> col % 32 & 1); }
};

struct Selection {
    undone_tiles undone;
    triangle_of_c triangle;
    int side_bits;

    Selection(const product &p, undone_tiles undone)
        : undone(undone), triangle(p.triangle), side_bits(undone.words ? __builtin_ctz(undone.side) : 0)
    {
    }

    // The kernel's tiles must divide the guard's.
    template <class Tile> __device__ SomeEntries in_tile(TilePlace place) const
    {
        static_assert(Tile::COLS % 32 == 0);
        const int64_t top = int64_t(place.down) * Tile::ROWS, left = int64_t(place.across) * Tile::COLS;
        if (!touches(triangle, top, left, Tile::ROWS, Tile::COLS))
            return {};
        SomeEntries wanted{nullptr, is_cut_by(triangle, top, left, Tile::ROWS, Tile::COLS) ? triangle.sign : 0,
                           int(top - left + triangle.offset), !undone.words};
        if (undone.words) {
            wanted.columns =
                undone_at(undone, place.member, top >> side_bits, left >> side_bits) + (left & (undone.side - 1)) / 32;
#pragma unroll
            for (int word = 0; word < Tile::COLS / 32; word++)
                wanted.any |= wanted.columns[word] != 0;
        }
        return wanted;
    }
};

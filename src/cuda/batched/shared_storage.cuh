// A warp group's shared memory during elimination, and the way that rows of a panel go in and out of it.
#pragma once

#include "cuda/batched/tile.cuh"

namespace batched {

// A lane's part of a panel.
template <class S> struct Chunk {
    using T = typename S::T;
    static constexpr int PACK = Pack<T>::SIZE, PACKS = (S::PANEL + PACK - 1) / PACK; // in a row

    struct Row {
        T entries[S::PANEL];

        __device__ T &operator[](int j) { return entries[j]; }
        __device__ T operator[](int j) const { return entries[j]; }

        __device__ void add_multiple(T weight, const Row &other)
        {
#pragma unroll
            for (int j = 0; j < S::PANEL; j++)
                entries[j] = multiply_add(weight, other[j], entries[j]);
        }

        // The packs of a row are `stride` apart in shared memory, so that those of other lanes can lie between.
        __device__ void store(Pack<T> *packs, int stride) const
        {
#pragma unroll
            for (int p = 0; p < PACKS; p++) {
                Pack<T> pack;
#pragma unroll
                for (int e = 0; e < PACK; e++)
                    pack.entries[e] = entries[p * PACK + e];
                packs[p * stride] = pack;
            }
        }

        __device__ void load(const Pack<T> *packs, int stride)
        {
#pragma unroll
            for (int p = 0; p < PACKS; p++) {
                const Pack<T> pack = packs[p * stride];
#pragma unroll
                for (int e = 0; e < PACK; e++)
                    entries[p * PACK + e] = pack.entries[e];
            }
        }
    };

    Row rows[S::ROWS];

    __device__ Row &operator[](int r)
    {
        return rows[r];
    }
    __device__ const Row &operator[](int r) const
    {
        return rows[r];
    }
};

// What the lanes and the warps hand each other during elimination.
template <class S> struct Exchange {
    using T = typename S::T;
    static constexpr int PACKS = Chunk<S>::PACKS;
    static constexpr int SUBWARPS = S::MEMBERS > 2 ? S::MEMBERS + 1 : S::MEMBERS; // padded against bank conflicts
    static constexpr int SHARERS = S::WARPS > 1 ? WARP : 1;
    static constexpr int PANEL_ROW_STRIDE = S::SIZE * SUBWARPS;
    static constexpr int PADDED_PANEL = S::PANEL + (SUBWARPS <= 2); // so that LU's lanes can each take a column
    static constexpr int PANELS_KEPT = 3;                           // one is written while two may be read

    Pack<T> panel_rows[PACKS][S::LANES > 1 ? S::SIZE : 1][S::LANES > 1 ? SUBWARPS : 1]; // each step's pivot row
    Pack<T> pivot_rows[S::WARPS][S::CHUNKS][PACKS][PADDED_PANEL][S::LANES > 1 ? SUBWARPS : 1];
    Pack<T> weights[PANELS_KEPT][S::ROWS][PACKS][SHARERS];
    int positions[PANELS_KEPT][S::ROWS][SHARERS];

    __device__ Pack<T> *panel_row(int step, int subwarp) { return &panel_rows[0][step][subwarp]; }
};

template <class S> struct SharedStorage {
    // The tile is idle while its matrices are in registers.
    union {
        Tile<S> tile;
        Exchange<S> exchange;
    };
    typename S::T diagonal[S::SIZE][S::MEMBERS];
    uint32_t swaps[S::SIZE / S::PANEL][S::MEMBERS]; // LAPACK's pivots, a byte each
    int32_t findings[S::MEMBERS];
    uint8_t order[S::SIZE][S::MEMBERS]; // the row that ends up at each position

    __device__ int swap_of(int step, int subwarp) const
    {
        return swaps[step / S::PANEL][subwarp] >> step % S::PANEL * 8 & 255;
    }
};

} // namespace batched

// One block's tile of the plain product.
//
// A thread keeps a block of sums in registers and reads its operands 16 bytes at a time, a depth ahead of their use,
// so that nine instructions in ten are FMAs. Copies to shared memory (cp.async) run several stages ahead.
#pragma once

#include "cuda/gemm/epilogue.cuh"
#include "cuda/gemm/loader.cuh"

template <class T, int ROWS_, int COLS_, int OWN_ROWS_, int OWN_COLS_, int DEPTH_, int STAGES_, int RESIDENT_>
struct PlainTile {
    using Entry = T;
    static constexpr int ROWS = ROWS_, COLS = COLS_, OWN_ROWS = OWN_ROWS_, OWN_COLS = OWN_COLS_, DEPTH = DEPTH_;
    static constexpr int STAGES = STAGES_, RESIDENT = RESIDENT_, THREADS = ROWS / OWN_ROWS * (COLS / OWN_COLS);
    static constexpr int A_PITCH = ROWS + Pack<T>::SIZE, B_PITCH = COLS + Pack<T>::SIZE;
    static constexpr int A_SIZE = DEPTH * A_PITCH, STAGE_SIZE = A_SIZE + DEPTH * B_PITCH;
    static constexpr size_t SHARED_BYTES = sizeof(T) * STAGES * STAGE_SIZE;
    static constexpr bool READS_C_FIRST = OWN_ROWS * OWN_COLS * sizeof(T) <= 128;
    static_assert(SHARED_BYTES <= MIN_SHARED_BYTES && DEPTH % 2 == 0 && STAGES >= 2);

    // The lines of one depth lie side by side, whatever the operand's direction.
    static SlabLayout layout(int lines, bool) { return {1, lines + Pack<T>::SIZE, SlabLayout::GROUP}; }
};

// Turing's loader needs more registers, and gets those of the blocks that its shared memory has no room for.
template <class Tile>
constexpr int PLAIN_RESIDENT = COMPILED_WITH(GPU_CP_ASYNC) || Tile::RESIDENT *Tile::SHARED_BYTES <= MIN_SHARED_BYTES
                                   ? Tile::RESIDENT
                                   : MIN_SHARED_BYTES / Tile::SHARED_BYTES;

template <class T> struct PlainTiles {
    using Thin = PlainTile<T, 64, 8, 2, 2, 16, 3, 4>;
    using Small = PlainTile<T, 32, 32, 4, 2, 16, 2, 3>;
    using Medium = Small;
    using Large = PlainTile<T, 64, 64, 4, 4, 8, 3, sizeof(T) == 16 ? 1 : 2>;
    using Huge = Large;
};

template <> struct PlainTiles<float> {
    using Thin = PlainTile<float, 64, 8, 2, 2, 16, 4, 4>;
    using Small = PlainTile<float, 32, 32, 4, 2, 16, 3, 4>;
    using Medium = PlainTile<float, 64, 64, 8, 4, 16, 3, 3>;
    using Large = PlainTile<float, 128, 128, 8, 8, 16, 3, 2>;
    using Huge = Large;
};

// A thread's OWN lines of an operand: runs of up to 16 bytes, which alternate with those of the other LANES - 1 lanes.
template <class T, int OWN, int LANES> struct PlainLines {
    static constexpr int RUN = OWN < Pack<T>::SIZE ? OWN : Pack<T>::SIZE;

    struct alignas(RUN * sizeof(T)) Run {
        T entries[RUN];
    };

    Run runs[OWN / RUN];

    __device__ static int first(int warp, int lane) { return warp * LANES * OWN + lane * RUN; }
    __device__ static int offset(int index) { return index / RUN * RUN * LANES + index % RUN; }
    __device__ T operator[](int index) const { return runs[index / RUN].entries[index % RUN]; }

    __device__ void read(const T *first_entry)
    {
#pragma unroll
        for (int run = 0; run < OWN / RUN; run++)
            runs[run] = *reinterpret_cast<const Run *>(first_entry + offset(run * RUN));
    }
};

template <class Tile> struct PlainSpread {
    static constexpr int ROWS = Tile::OWN_ROWS, COLS = Tile::OWN_COLS;
    using Rows = PlainLines<typename Tile::Entry, ROWS, 8>;
    using Cols = PlainLines<typename Tile::Entry, COLS, 4>;

    __device__ static int row(int i) { return Rows::offset(i); }
    __device__ static int col(int j) { return Cols::offset(j); }
};

// The body of a kernel. It stores those of the tile's entries that are wanted.
template <class Tile, class Wanted>
__device__ __forceinline__ void multiply_plain_tile(const LoaderProblem<Tile> &p, Wanted wanted)
{
    using T = typename Tile::Entry;
    using Rows = typename PlainSpread<Tile>::Rows;
    using Cols = typename PlainSpread<Tile>::Cols;
    constexpr int WARPS_DOWN = Tile::ROWS / (8 * Tile::OWN_ROWS);
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int row = kept_in_register(Rows::first(warp % WARPS_DOWN, lane / 2 % 8));
    const int col = kept_in_register(Cols::first(warp / WARPS_DOWN, lane / 16 * 2 + lane % 2));
    const TilePlace place = p.tiles[blockIdx.x];

    const auto own_epilogue = [&] {
        return Epilogue<T, PlainSpread<Tile>>(p, place.member, int64_t(place.down) * Tile::ROWS,
                                              int64_t(place.across) * Tile::COLS, row, col, wanted);
    };

    BlockLoader<Tile> loader(p, place);
    auto early = own_epilogue();
    loader.fill(early);

    // conj(A) B is taken as the conjugate of A conj(B).
    const bool conjugate_b = p.a.conjugated != p.b.conjugated;
    T sums[Tile::OWN_ROWS][Tile::OWN_COLS] = {};
    Rows a[2];
    Cols b[2];
    const auto read = [&](int depth) {
        a[depth % 2].read(loader.stage() + row + depth * Tile::A_PITCH);
        b[depth % 2].read(loader.stage() + Tile::A_SIZE + col + depth * Tile::B_PITCH);
    };
    const auto add = [&](int depth) {
#pragma unroll
        for (int j = 0; j < Tile::OWN_COLS; j++) {
            const T factor = conjugate_if(conjugate_b, b[depth % 2][j]);
#pragma unroll
            for (int turn = 0; turn < Tile::OWN_ROWS; turn++) {
                const int i = j % 2 ? Tile::OWN_ROWS - 1 - turn : turn; // to and fro, so an operand is always reused
                sums[i][j] = multiply_add(a[depth % 2][i], factor, sums[i][j]);
            }
        }
    };
    read(0);
#pragma unroll 1
    for (int step = 0; step < loader.steps; step++) {
#pragma unroll
        for (int depth = 0; depth < Tile::DEPTH - 1; depth++) {
            read(depth + 1);
            add(depth);
        }
        loader.load(step + Tile::STAGES, loader.advance());
        read(0);
        add(Tile::DEPTH - 1);
    }

    const auto sum = [&](int i, int j) { return sums[i][j]; };
    if constexpr (Tile::READS_C_FIRST)
        early.write(sum);
    else
        own_epilogue().template read_and_write<(Tile::OWN_COLS + 3) / 4>(sum);
}

// A block's slab of a triangular solve: 32 columns of B, as deep as a leaf, with a strip for each warp.
#pragma once

#include "cuda/trsm/strip.cuh"
#include "cuda/trsm/triangle.cuh"

// Walks a warp through its strip of B, along whichever direction is closer in memory.
template <class T> struct Passage {
    const Matrix<T> b;
    Strip<T> &strip;
    const int lane = threadIdx.x % WARP;

    // Starts the copies into the strip. `own_row` is as for each_entry.
    __device__ void load(int own_row) const
    {
        each_entry(own_row, [](int, T &to, const T *from, bool there) { copy_async(&to, from, there); });
    }

    __device__ void store(int own_row) const
    {
        each_entry(own_row, [](int, T &from, T *to, bool there) {
            if (there)
                *to = from;
        });
    }

    // Lane i says which row of B goes with the strip's row i % STRIP_ROWS: none, if it is negative.
    template <class Visit> __device__ void each_entry(int own_row, Visit visit) const
    {
        if (b.along_rows)
            walk<4>(lane / 8, lane % 8, own_row, visit);
        else
            walk<STRIP_ROWS>(lane % STRIP_ROWS, lane / STRIP_ROWS, own_row, visit);
    }

    // The lanes cover HEIGHT rows at a time.
    template <int HEIGHT, class Visit> __device__ void walk(int top, int first, int own_row, Visit visit) const
    {
        constexpr int WIDTH = WARP / HEIGHT;
        const int cols_left = int(b.cols) - first;
        const int64_t step = WIDTH * b.col_stride * int64_t(sizeof(T));
        T *const corner = &b(0, first);
#pragma unroll
        for (int i = 0; i < STRIP_ROWS / HEIGHT; i++) {
            const int row = from_lane(own_row, top + i * HEIGHT), wanted = row < 0 ? 0 : cols_left;
            char *outside = reinterpret_cast<char *>(corner + row * b.row_stride);
#pragma unroll
            for (int j = 0; j < HEIGHT; j++, outside += step)
                visit(i * HEIGHT + j, strip.entries[top + i * HEIGHT][first + j * WIDTH],
                      reinterpret_cast<T *>(outside), j * WIDTH < wanted);
        }
    }
};

// The warps substitute in turn, and after each turn those below subtract the solved strip from their own. Each strip
// has its diagonal already, and `square` the first square of its rows.
template <class Sums, class T>
__device__ __forceinline__ void solve_in_turns(Strip<T> *strips, Sums &sums, Square<T> &square, const Matrix<T> &lower,
                                               bool unit, int warp)
{
    // The strip's own entries are in `sums` until it is solved, so their place is free.
    static_assert(sizeof(ByColumns<T>) <= sizeof strips->entries && offsetof(Strip<T>, entries) % 16 == 0);
    auto &spare = reinterpret_cast<ByColumns<T> &>(strips[warp].entries);
#pragma unroll 1
    for (int turn = 0;; turn++) {
        if (turn == warp) {
            strips[warp].solve(sums, unit);
            square = {};
        }
        if ((turn + 1) * STRIP_ROWS >= int(lower.rows))
            break;
        __syncthreads();
        if (turn < warp)
            sums.subtract(square, strips[turn], spare);
        if (turn + 1 < warp)
            square.fetch(lower, warp, turn + 1, unit);
    }
    __syncwarp();
}

// The top rows of a slab on their way down, to where LU's moves send them. They are taken before any row is stored.
template <class T> struct Leaving {
    T entries[STRIP_ROWS];

    __device__ void take(const Passage<T> &passage, int own_row)
    {
        passage.each_entry(own_row, [&](int e, T &, const T *from, bool there) { entries[e] = there ? *from : T{}; });
    }

    // Rows that stay within the first `depth` are stored with the strips.
    __device__ void put(const Passage<T> &passage, int destination, int depth) const
    {
        passage.each_entry(destination >= depth ? destination : -1, [&](int e, T &, T *to, bool there) {
            if (there)
                *to = entries[e];
        });
    }
};

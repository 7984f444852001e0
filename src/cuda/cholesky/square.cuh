// Squares of 16 x 16 entries in shared memory, of which a tile's strips are made, and their way there and back.
// A square runs in the matrix's own direction, so either layout moves 16 bytes at a time.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/ptx/async_copy.cuh"

namespace cholesky {

constexpr int STRIP = 16;

// The padding spreads the lines over the banks.
template <class Entry, bool BY_ROWS_, int PADDING = sizeof(Entry) == 16 && !BY_ROWS_ ? 2 : 4>
struct alignas(16) Square {
    using T = Entry;
    static constexpr bool BY_ROWS = BY_ROWS_;
    T lines[STRIP][STRIP + PADDING];

    __device__ T &operator()(int row, int col) { return BY_ROWS ? lines[row][col] : lines[col][row]; }
    __device__ const T &operator()(int row, int col) const { return BY_ROWS ? lines[row][col] : lines[col][row]; }

    // The entries that start there and run along its line.
    __device__ Pack<T> pack(int row, int col) const { return reinterpret_cast<const Pack<T> &>((*this)(row, col)); }
};

// One member of the factor. Its lines are its rows or its columns, as the squares' are.
template <class T, bool BY_ROWS> struct Factor {
    T *data;
    int rows, cols;
    int64_t line_stride, entry_stride, batch_stride;
    bool moves_in_packs;

    explicit Factor(view l)
        : data(static_cast<T *>(l.data)), rows(int(l.rows)), cols(int(l.cols)),
          line_stride(BY_ROWS ? l.row_stride : l.col_stride), entry_stride(BY_ROWS ? l.col_stride : l.row_stride),
          batch_stride(l.count > 1 ? l.batch_stride : 0),
          moves_in_packs(entry_stride == 1 && (uintptr_t(data) | (line_stride | batch_stride) * sizeof(T)) % 16 == 0)
    {
    }

    // Each of these is a whole warp's work, on the square that starts at (top, left). What lies outside the matrix
    // loads as zeros.

    template <class S> __device__ void fetch(S &square, int top, int left) const
    {
        visit(top, left, [&](int line, int along, auto *outside, bool inside) {
            copy_async(reinterpret_cast<decltype(outside)>(&square.lines[line][along]), outside, inside);
        });
    }

    template <class S> __device__ void store(const S &square, int top, int left) const
    {
        visit(top, left, [&](int line, int along, auto *outside, bool inside) {
            if (inside)
                *outside = reinterpret_cast<const std::decay_t<decltype(*outside)> &>(square.lines[line][along]);
        });
    }

    __device__ void clear(int top, int left) const
    {
        visit(top, left, [&](int, int, auto *outside, bool inside) {
            if (inside)
                *outside = {};
        });
    }

  private:
    template <class Action> __device__ void visit(int top, int left, Action action) const
    {
        const int lane = threadIdx.x % WARP;
        const int first_line = BY_ROWS ? top : left, first_entry = BY_ROWS ? left : top;
        if (moves_in_packs && top + STRIP <= rows && left + STRIP <= cols) {
            constexpr int PACKS = STRIP / Pack<T>::SIZE;
            const int line = lane / PACKS, along = lane % PACKS * Pack<T>::SIZE;
            T *outside = data + (first_line + line) * line_stride + first_entry + along;
#pragma unroll
            for (int done = 0; done < STRIP; done += WARP / PACKS, outside += WARP / PACKS * line_stride)
                action(line + done, along, reinterpret_cast<Pack<T> *>(outside), true);
            return;
        }
        const int along = lane % STRIP;
        const int lines_inside =
            first_entry + along < (BY_ROWS ? cols : rows) ? (BY_ROWS ? rows : cols) - first_line : 0;
        T *outside = data + (first_line + lane / STRIP) * line_stride + (first_entry + along) * entry_stride;
#pragma unroll 4
        for (int line = lane / STRIP; line < STRIP; line += WARP / STRIP, outside += WARP / STRIP * line_stride)
            action(line, along, line < lines_inside ? outside : data, line < lines_inside);
    }
};

} // namespace cholesky

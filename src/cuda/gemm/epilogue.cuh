// The epilogue of a product: one thread's entries of C are read, combined with its sums, and written. Away from C's
// edges, and with adjacent rows, each access is a single instruction.
#pragma once

#include "cuda/gemm/problem.cuh"

// partial.cuh has the other answer to which of a tile's entries are wanted.
struct EveryEntry {
    static constexpr int sign = 0, offset = 0;
    __device__ explicit operator bool() const { return true; }
    __device__ bool has_column(int) const { return true; }
};

// Entry (i, j) lies Spread::row(i) and Spread::col(j) from the first, for i < Spread::ROWS and j < Spread::COLS.
template <class T, class Spread> class Epilogue {
    const Problem<T> &p;
    T *first;
    int rows_left;
    unsigned wanted = 0; // a bit for each column
    int sign, offset;    // of the triangle, as seen from the first entry
    T old[Spread::COLS][Spread::ROWS];

    template <class Visit> __device__ void each_entry(int first_col, int end_col, Visit visit)
    {
        if (wanted == (1u << Spread::COLS) - 1 && rows_left > Spread::row(Spread::ROWS - 1) && p.c.row_stride == 1 &&
            sign == 0) {
#pragma unroll
            for (int j = first_col; j < end_col; j++) {
                T *const column = first + Spread::col(j) * p.c.col_stride;
#pragma unroll
                for (int i = 0; i < Spread::ROWS; i++)
                    visit(i, j, column[Spread::row(i)]);
            }
            return;
        }
#pragma unroll
        for (int j = first_col; j < end_col; j++) {
            T *entry = first + Spread::col(j) * p.c.col_stride;
            const int rows = wanted >> j & 1 ? rows_left : 0;
#pragma unroll
            for (int i = 0; i < Spread::ROWS; i++) {
                if (Spread::row(i) < rows && sign * (Spread::row(i) - Spread::col(j) + offset) >= 0)
                    visit(i, j, *entry);
                entry += (Spread::row(i + 1) - Spread::row(i)) * p.c.row_stride;
            }
        }
    }

  public:
    // The first entry is at (row, col) in the tile at (top, left).
    template <class Wanted>
    __device__ Epilogue(const Problem<T> &p, unsigned member, int64_t top, int64_t left, int row, int col,
                        Wanted in_tile)
        : p(p), first(&p.c.member(member)(top + row, left + col)),
          rows_left(part_inside(top + row, Spread::row(Spread::ROWS), p.c.rows)), sign(in_tile.sign),
          offset(in_tile.offset + row - col)
    {
        const int cols_left = part_inside(left + col, Spread::col(Spread::COLS), p.c.cols);
#pragma unroll
        for (int j = 0; j < Spread::COLS; j++)
            wanted |= unsigned(Spread::col(j) < cols_left && in_tile.has_column(col + Spread::col(j))) << j;
    }

    __device__ void read(int first_col = 0, int end_col = Spread::COLS)
    {
#pragma unroll
        for (int j = first_col; j < end_col; j++)
#pragma unroll
            for (T &entry : old[j])
                entry = T{};
        if (p.combination.reads_c)
            each_entry(first_col, end_col, [&](int i, int j, T entry) { old[j][i] = entry; });
    }

    // `sum(i, j)` is an entry of A B or, if A is conjugated, of its conjugate.
    template <class Sum> __device__ void write(Sum sum, int first_col = 0, int end_col = Spread::COLS)
    {
#pragma unroll
        for (int j = first_col; j < end_col; j++)
#pragma unroll
            for (int i = 0; i < Spread::ROWS; i++)
                old[j][i] = p.combination(conjugate_if(p.a.conjugated, sum(i, j)), old[j][i]);
        each_entry(first_col, end_col, [&](int i, int j, T &entry) { entry = old[j][i]; });
    }

    // Takes AT_ONCE columns at a time, for kernels that lack the registers for all of the old entries.
    template <int AT_ONCE, class Sum> __device__ void read_and_write(Sum sum)
    {
#pragma unroll
        for (int col = 0; col < Spread::COLS; col += AT_ONCE) {
            read(col, col + AT_ONCE);
            write(sum, col, col + AT_ONCE);
        }
    }
};

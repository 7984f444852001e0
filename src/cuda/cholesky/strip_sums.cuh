// A warp's strip of a tile while the columns to its left are being subtracted. The sums hold the strip's negative, so
// that products only add. Double precision uses the FP64 tensor cores where the code has them.
#pragma once

#include "cuda/cholesky/square.cuh"
#include "cuda/ptx/mma.cuh"

namespace cholesky {

template <class S, int SIDE> class StripSums {
    using T = typename S::T;
    static constexpr bool BY_MMA = sizeof(Real<T>) == 8 && COMPILED_WITH(GPU_FP64_MMA);
    static constexpr int ROWS = SIDE / 8, COLS = STRIP / 4, PACK = Pack<T>::SIZE;
    // A lane's rows and columns come in runs: those of the mma's result, or those that a 16-byte read gives.
    static constexpr int ROW_RUN = BY_MMA || S::BY_ROWS ? 1 : PACK, COL_RUN = BY_MMA || S::BY_ROWS ? 2 : PACK;

    const int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
    T sums[ROWS][COLS];

    __device__ int row(int i) const { return i / ROW_RUN * 8 * ROW_RUN + g * ROW_RUN + i % ROW_RUN; }
    __device__ int col(int j) const { return j / COL_RUN * 4 * COL_RUN + t * COL_RUN + j % COL_RUN; }

    // These spell out which part of a row's number is a constant.
    __device__ int square_of(int i) const
    {
        return 8 * ROW_RUN > STRIP ? row(i) / STRIP : i / ROW_RUN * 8 * ROW_RUN / STRIP;
    }
    __device__ int row_within(int i) const
    {
        return i / ROW_RUN * 8 * ROW_RUN % STRIP + g * ROW_RUN % STRIP + i % ROW_RUN;
    }

    __device__ void add_term(int i, int j, T a, T b)
    {
        sums[i][j] = multiply_add(a, conjugate_if(true, b), sums[i][j]);
    }

    __device__ void add_by_rows(const S *a, const S &b)
    {
#pragma unroll(IS_COMPLEX <T> ? 2 : STRIP)
        for (int k = 0; k < STRIP; k += PACK) {
            Pack<T> of_b[COLS];
#pragma unroll
            for (int j = 0; j < COLS; j++)
                of_b[j] = b.pack(col(j), k);
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                const Pack<T> of_a = a[square_of(i)].pack(row_within(i), k);
#pragma unroll
                for (int e = 0; e < PACK * COLS; e++)
                    add_term(i, e % COLS, of_a.entries[e / COLS], of_b[e % COLS].entries[e / COLS]);
            }
        }
    }

    __device__ void add_by_columns(const S *a, const S &b)
    {
#pragma unroll(IS_COMPLEX <T> ? 4 : STRIP)
        for (int k = 0; k < STRIP; k++) {
            Pack<T> of_b[COLS / PACK];
#pragma unroll
            for (int j = 0; j < COLS; j += PACK)
                of_b[j / PACK] = b.pack(col(j), k);
#pragma unroll
            for (int i = 0; i < ROWS; i += PACK) {
                const Pack<T> of_a = a[square_of(i)].pack(row_within(i), k);
#pragma unroll
                for (int e = 0; e < PACK * COLS; e++)
                    add_term(i + e / COLS, e % COLS, of_a.entries[e / COLS], of_b[e % COLS / PACK].entries[e % PACK]);
            }
        }
    }

    // Adds the product of one part of a square of A and one of eight rows of B to one part of four sums.
    template <class OfSum, class OfA, class OfB>
    __device__ void add_mma(int down, int across, const T (&a)[8], const T (&b)[4], OfSum of_sum, OfA of_a, OfB of_b)
    {
        double result[4], left[8], right[4];
#pragma unroll
        for (int e = 0; e < 8; e++)
            left[e] = of_a(a[e]);
#pragma unroll
        for (int e = 0; e < 4; e++)
            right[e] = of_b(b[e]), result[e] = of_sum(sums[2 * down + e / 2][2 * across + e % 2]);
        mma_m16n8k16(result, left, right);
#pragma unroll
        for (int e = 0; e < 4; e++)
            of_sum(sums[2 * down + e / 2][2 * across + e % 2]) = result[e];
    }

    __device__ void add_by_mma(const S *a, const S &b)
    {
        T of_b[2][4];
#pragma unroll
        for (int e = 0; e < 8; e++)
            of_b[e / 4][e % 4] = b(e / 4 * 8 + g, t + e % 4 * 4);
#pragma unroll
        for (int down = 0; down < SIDE / STRIP; down++) {
            T of_a[8];
#pragma unroll
            for (int e = 0; e < 8; e++)
                of_a[e] = a[down](g + e % 2 * 8, t + e / 2 * 4);
#pragma unroll
            for (int across = 0; across < 2; across++) {
                if constexpr (IS_COMPLEX<T>) {
                    const auto re = [](auto &x) -> auto &
                    {
                        return x.re;
                    };
                    const auto im = [](auto &x) -> auto &
                    {
                        return x.im;
                    };
                    add_mma(down, across, of_a, of_b[across], re, re, re);
                    add_mma(down, across, of_a, of_b[across], im, im, re);
                    add_mma(down, across, of_a, of_b[across], re, im, im);
                    add_mma(down, across, of_a, of_b[across], im, re, [](T x) { return -x.im; });
                } else {
                    const auto whole = [](auto &x) -> auto &
                    {
                        return x;
                    };
                    add_mma(down, across, of_a, of_b[across], whole, whole, whole);
                }
            }
        }
    }

  public:
    // Starts from the entries of A's lower triangle in the strip at (top, left).
    __device__ StripSums(const Matrix<T> &a, int top, int left)
    {
        const T *const first = &a(top + row(0), left + col(0));
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++) {
            const int i = e / COLS, j = e % COLS;
            const bool inside =
                top + row(i) < int(a.rows) && left + col(j) < int(a.cols) && top + row(i) >= left + col(j);
            sums[i][j] = inside ? first[(row(i) - row(0)) * a.row_stride + (col(j) - col(0)) * a.col_stride] : T{};
        }
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            sums[e / COLS][e % COLS] = -conjugate_if(a.conjugated, sums[e / COLS][e % COLS]);
    }

    // Subtracts A B^H from the strip. A has a square for each of the strip's.
    __device__ void subtract(const S *a, const S &b)
    {
        if constexpr (BY_MMA)
            add_by_mma(a, b);
        else if constexpr (S::BY_ROWS)
            add_by_rows(a, b);
        else
            add_by_columns(a, b);
    }

    __device__ void write(S *strip) const
    {
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            strip[square_of(e / COLS)](row_within(e / COLS), col(e % COLS)) = -sums[e / COLS][e % COLS];
    }
};

} // namespace cholesky

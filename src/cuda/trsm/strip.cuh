// A warp's share of a triangular solve: 16 rows of 32 right-hand sides, and the squares of the triangle beside them.
#pragma once

#include "cuda/matrix.cuh"
#include "cuda/ptx/grid.cuh"
#include "cuda/ptx/mma.cuh"

#include <cstddef>

constexpr int STRIP_ROWS = 16;

template <class T> using ByColumns = Pack<T>[STRIP_ROWS][STRIP_ROWS / Pack<T>::SIZE + 1];

// 16 x 16 entries of the triangle in a warp's registers, as the tensor cores take them.
template <class T> struct Square {
    T entries[2][4];

    __device__ static int row(int i) { return threadIdx.x % WARP / 4 + 8 * i; }
    __device__ static int col(int k) { return threadIdx.x % 4 * 4 + k; }

    // What lies outside the triangle isn't read, and becomes zero.
    __device__ void fetch(const Matrix<T> &lower, int down, int across, bool unit)
    {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int own_row = down * STRIP_ROWS + row(i), first = across * STRIP_ROWS + col(0);
            const int last = own_row < int(lower.rows) ? own_row - unit : -1;
            const T *from = &lower(own_row, first);
#pragma unroll
            for (int k = 0; k < 4; k++, from += lower.col_stride)
                entries[i][k] = first + k <= last ? conjugate_if(lower.conjugated, *from) : T{};
        }
    }

    __device__ void store(ByColumns<T> &square) const
    {
#pragma unroll
        for (int e = 0; e < 8; e++)
            square[col(e % 4)][row(e / 4) / Pack<T>::SIZE].entries[row(e / 4) % Pack<T>::SIZE] = entries[e / 4][e % 4];
        __syncwarp();
    }
};

// Subtracts `known` times the square's column k from x, from row `first` on.
template <class T>
__device__ inline void subtract_column(T (&x)[STRIP_ROWS], const ByColumns<T> &square, int k, T known, int first)
{
    constexpr int PACK = Pack<T>::SIZE;
#pragma unroll
    for (int p = 0; p < STRIP_ROWS / PACK; p++) {
        const Pack<T> factors = square[k][p];
#pragma unroll
        for (int e = 0; e < PACK; e++)
            if (p * PACK + e >= first)
                x[p * PACK + e] = multiply_add(-factors.entries[e], known, x[p * PACK + e]);
    }
}

template <class T> struct Strip {
    ByColumns<T> diagonal;
    Divisor<T> divisors[STRIP_ROWS];
    T entries[STRIP_ROWS][WARP + 1];

    __device__ void take_diagonal(const Square<T> &square, int rows, bool unit)
    {
        const int i = threadIdx.x % STRIP_ROWS;
        square.store(diagonal);
        if (!unit && threadIdx.x % WARP < STRIP_ROWS)
            divisors[i] =
                Divisor<T>::of(i < rows ? diagonal[i][i / Pack<T>::SIZE].entries[i % Pack<T>::SIZE] : from_real<T>(1));
    }

    // Multiplying by an inverted square would be faster, but is not backward stable.
    template <bool UNIT> __device__ void substitute(T (&x)[STRIP_ROWS]) const
    {
#pragma unroll
        for (int k = 0; k < STRIP_ROWS; k++) {
            x[k] = UNIT ? x[k] : divisors[k].divide(x[k]);
            subtract_column(x, diagonal, k, x[k], k + 1);
        }
    }

    template <class Sums> __device__ void solve(Sums &sums, bool unit)
    {
        T x[STRIP_ROWS];
        sums.take_column(x);
        if (unit)
            substitute<true>(x);
        else
            substitute<false>(x);
#pragma unroll
        for (int k = 0; k < STRIP_ROWS; k++)
            entries[k][threadIdx.x % WARP] = x[k];
        // The compiler can't tell that the sums are never used again, and would keep their registers meanwhile.
        sums.clear();
    }
};

// A strip, less the products of the strips that have been solved so far: a column a lane.
template <class T> class PlainSums {
  public:
    using Entry = T;
    static constexpr unsigned NEEDS = 0;

    __device__ explicit PlainSums(const Strip<T> &own)
    {
#pragma unroll
        for (int i = 0; i < STRIP_ROWS; i++)
            sums[i] = own.entries[i][threadIdx.x % WARP];
    }

    // The square passes through `stored`.
    __device__ void subtract(const Square<T> &square, const Strip<T> &solved, ByColumns<T> &stored)
    {
        __syncwarp();
        square.store(stored);
#pragma unroll 2
        for (int k = 0; k < STRIP_ROWS; k++)
            subtract_column(sums, stored, k, solved.entries[k][threadIdx.x % WARP], 0);
    }

    __device__ void take_column(T (&x)[STRIP_ROWS]) const
    {
        __syncwarp();
#pragma unroll
        for (int i = 0; i < STRIP_ROWS; i++)
            x[i] = sums[i];
    }

    __device__ void clear()
    {
#pragma unroll
        for (int i = 0; i < STRIP_ROWS; i++)
            sums[i] = T{};
    }

  private:
    T sums[STRIP_ROWS];
};

// The same sums as mma fragments for the FP64 tensor cores, with real and imaginary parts apart.
template <class T> class MmaSums {
  public:
    using Entry = T;
    static constexpr unsigned NEEDS = GPU_FP64_MMA;

    __device__ explicit MmaSums(Strip<T> &own) : own(own)
    {
#pragma unroll
        for (int e = 0; e < 4 * ACROSS; e++) {
            const scalar given = to_scalar(entry(e));
            re[e / 4][e % 4] = given.re, im[e / 4][e % 4] = given.im;
        }
    }

    __device__ void subtract(const Square<T> &square, const Strip<T> &solved, ByColumns<T> &)
    {
#pragma unroll
        for (int k = 0; k < 4; k += 2) {
            double a_re[4], a_im[4];
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const scalar factor = to_scalar(square.entries[e % 2][k + e / 2]);
                a_re[e] = -factor.re, a_im[e] = -factor.im;
            }
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                const int col = 8 * j + threadIdx.x % WARP / 4;
                const scalar first = to_scalar(solved.entries[Square<T>::col(k)][col]),
                             second = to_scalar(solved.entries[Square<T>::col(k + 1)][col]);
                mma_m16n8k8(re[j], a_re, {first.re, second.re});
                if constexpr (IS_COMPLEX<T>) {
                    mma_m16n8k8(im[j], a_re, {first.im, second.im});
                    mma_m16n8k8(re[j], a_im, {-first.im, -second.im});
                    mma_m16n8k8(im[j], a_im, {first.re, second.re});
                }
            }
        }
    }

    __device__ void take_column(T (&x)[STRIP_ROWS]) const
    {
#pragma unroll
        for (int e = 0; e < 4 * ACROSS; e++)
            entry(e) = from_scalar<T>({re[e / 4][e % 4], im[e / 4][e % 4]});
        __syncwarp();
#pragma unroll
        for (int i = 0; i < STRIP_ROWS; i++)
            x[i] = own.entries[i][threadIdx.x % WARP];
    }

    __device__ void clear()
    {
#pragma unroll
        for (int e = 0; e < 4 * ACROSS; e++)
            re[e / 4][e % 4] = im[e / 4][e % 4] = 0;
    }

  private:
    static constexpr int ACROSS = WARP / 8;
    Strip<T> &own;
    double re[ACROSS][4], im[ACROSS][4];

    __device__ T &entry(int e) const
    {
        return own.entries[Square<T>::row(e % 4 / 2)][e / 4 * 8 + threadIdx.x % 4 * 2 + e % 2];
    }
};

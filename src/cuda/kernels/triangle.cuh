// A small lower triangle in shared memory, and substitution with it by one warp. A lane holds one row in every 32, so
// that a step is a shuffle and a multiply-add, with no barrier. Multiplying by an inverted block would be faster
// still, but is not backward stable.
#pragma once

#include "cuda/kernels/launch.cuh"
#include "ptx/async_copy.cuh"

// The deepest triangle is this many warps deep.
template <class T> constexpr int DEEPEST_LEVELS = sizeof(T) == 16 ? 2 : 4;

template <class T, int LEVELS> struct Triangle {
    static constexpr int SIZE = LEVELS * WARP;
    T squares[LEVELS * (LEVELS + 1) / 2][WARP][WARP + 1]; // each by columns

    __device__ static constexpr int square(int down, int across) { return down * (down + 1) / 2 + across; }

    // Starts the copies, by the whole block. What lies outside the triangle isn't read, and becomes zero.
    template <int THREADS> __device__ void fetch(const Matrix<T> &lower, int depth, bool unit)
    {
        const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
#pragma unroll
        for (int down = 0; down < LEVELS; down++)
#pragma unroll
            for (int across = 0; across <= down; across++)
#pragma unroll
                for (int pass = 0; pass < WARP; pass += THREADS / WARP) {
                    const int i = lower.along_rows ? warp + pass : lane, k = lower.along_rows ? lane : warp + pass;
                    const int row = down * WARP + i, col = across * WARP + k;
                    const bool present = row < depth && col + unit <= row;
                    copy_async(&squares[square(down, across)][k][i], present ? &lower(row, col) : lower.data, present);
                }
    }

    // Solves for COLS columns in place. x[level] is row level * 32 + lane.
    template <int COLS> __device__ void substitute(T (&x)[LEVELS][COLS], int depth, bool unit, bool conjugated) const
    {
        if (unit)
            substitute<true>(x, depth, conjugated);
        else
            substitute<false>(x, depth, conjugated);
    }

  private:
    template <bool UNIT, int COLS> __device__ void substitute(T (&x)[LEVELS][COLS], int depth, bool conjugated) const
    {
        const int lane = threadIdx.x % WARP;
#pragma unroll
        for (int level = 0; level < LEVELS; level++) {
            if (level * WARP >= depth)
                break;
            const T pivot = conjugate_if(conjugated, squares[square(level, level)][lane][lane]);
            const auto divisor = Divisor<T>::of(UNIT || level * WARP + lane >= depth ? from_real<T>(1) : pivot);
            const auto solved = [&](T value) { return UNIT ? value : divisor.divide(value); };
#pragma unroll 8
            for (int k = 0; k < WARP; k++) {
                T known[COLS];
#pragma unroll
                for (int c = 0; c < COLS; c++)
                    known[c] = from_lane(solved(x[level][c]), k);
#pragma unroll
                for (int down = level; down < LEVELS; down++) {
                    const T factor = -conjugate_if(conjugated, squares[square(down, level)][k][lane]);
#pragma unroll
                    for (int c = 0; c < COLS; c++)
                        if (down > level || lane > k)
                            x[down][c] = multiply_add(factor, known[c], x[down][c]);
                }
            }
#pragma unroll
            for (int c = 0; c < COLS; c++)
                x[level][c] = solved(x[level][c]);
        }
    }
};

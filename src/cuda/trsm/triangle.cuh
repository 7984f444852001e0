// A small lower triangle in shared memory, and substitution with it by one warp. A lane holds ROWS rows that follow one
// another. In each round one lane solves for its rows and shuffles them out, so a round costs one shuffle's latency and
// no barrier. Multiplying by an inverted block would be faster still, but is not backward stable.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/ptx/async_copy.cuh"

template <class T> constexpr int MAX_ROWS_PER_LANE = sizeof(T) == 16 ? 2 : 4;

template <class T, int ROWS> struct Triangle {
    static constexpr int SIZE = ROWS * WARP;
    // ROWS x ROWS squares, by round and lane. Rounds r and 31 - r have 33 squares between them, and share a line.
    T squares[WARP / 2][ROWS][ROWS][WARP + 1];

    __device__ static int line(int round) { return min(round, WARP - 1 - round); }
    __device__ static int place(int round, int lane) { return round < WARP / 2 ? lane - round : lane + 1; }

    // The whole block starts the copies. What lies outside the triangle isn't read, and becomes zero.
    template <int THREADS> __device__ void fetch(const Matrix<T> &lower, int depth, bool unit)
    {
        constexpr int STEP = THREADS / SIZE;
        const int along = threadIdx.x % SIZE, across = threadIdx.x / SIZE;
        const T *from = lower.along_rows ? &lower(across, along) : &lower(along, across);
        const int64_t stride = STEP * (lower.along_rows ? lower.row_stride : lower.col_stride);
#pragma unroll 4
        for (int pass = across; pass < SIZE; pass += STEP, from += stride) {
            const unsigned row = lower.along_rows ? pass : along, col = lower.along_rows ? along : pass;
            const int lane = row / ROWS, round = col / ROWS;
            const bool present = row < unsigned(depth) && col + unit <= row;
            if (round <= lane)
                copy_async(&squares[line(round)][row % ROWS][col % ROWS][place(round, lane)],
                           present ? from : lower.data, present);
        }
    }

    // Solves for COLS columns in place. x[r] is row lane * ROWS + r.
    template <int COLS> __device__ void substitute(T (&x)[ROWS][COLS], int depth, bool unit, bool conjugated) const
    {
        if (unit)
            substitute<true>(x, depth, conjugated);
        else
            substitute<false>(x, depth, conjugated);
    }

  private:
    __device__ void read(T (&square)[ROWS][ROWS], int round, int lane, bool conjugated) const
    {
#pragma unroll
        for (int e = 0; e < ROWS * ROWS; e++)
            square[e / ROWS][e % ROWS] =
                conjugate_if(conjugated, squares[line(round)][e / ROWS][e % ROWS][place(round, max(lane, round))]);
    }

    template <bool UNIT, int COLS> __device__ void substitute(T (&x)[ROWS][COLS], int depth, bool conjugated) const
    {
        const int lane = threadIdx.x % WARP, rounds = (depth + ROWS - 1) / ROWS;
        T own[ROWS][ROWS], square[ROWS][ROWS], solved[ROWS][COLS];
        Divisor<T> divisors[ROWS];
        read(own, lane, lane, conjugated);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            divisors[r] = Divisor<T>::of(lane * ROWS + r < depth ? own[r][r] : from_real<T>(1));
        const auto solve_own = [&] {
#pragma unroll
            for (int e = 0; e < ROWS * COLS; e++) {
                const int r = e / COLS, c = e % COLS;
                T rest = x[r][c];
#pragma unroll
                for (int k = 0; k < r; k++)
                    rest = multiply_add(-own[r][k], solved[k][c], rest);
                solved[r][c] = UNIT ? rest : divisors[r].divide(rest);
            }
        };
#pragma unroll(ROWS == 1 ? 8 : 2)
        for (int round = 0; round + 1 < rounds; round++) {
            read(square, round, lane, conjugated);
            solve_own();
#pragma unroll
            for (int e = 0; e < ROWS * COLS; e++) {
                const int k = e / COLS, c = e % COLS;
                const T known = from_lane(solved[k][c], round);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    multiply_add_if(lane > round, -square[r][k], known, x[r][c]);
            }
        }
        solve_own();
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            x[e / COLS][e % COLS] = solved[e / COLS][e % COLS];
    }
};

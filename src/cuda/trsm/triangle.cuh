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
    static constexpr int RUN = ROWS * ROWS < Pack<T>::SIZE ? ROWS * ROWS : Pack<T>::SIZE, RUNS = ROWS * ROWS / RUN;
    struct alignas(RUN * sizeof(T)) Run {
        T entries[RUN];
    };
    Run squares[WARP / 2][RUNS][WARP + 1];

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
            const int lane = row / ROWS, round = col / ROWS, e = row % ROWS * ROWS + col % ROWS;
            const bool present = row < unsigned(depth) && col + unit <= row;
            if (round <= lane)
                copy_async(&squares[line(round)][e / RUN][place(round, lane)].entries[e % RUN],
                           present ? from : lower.data, present);
        }
    }

    enum class Division { NONE, AT_THE_END, WITH_SCALES };

    // A lane's square on the diagonal, which can be made ready before the right-hand side is known.
    struct Corner {
        T own[ROWS][ROWS];
        Divisor<T> divisors[ROWS];
        Division division;
    };

    // The whole warp calls it. Where no entry is extreme, the squares' columns are divided by their pivots beforehand,
    // which takes all but one division off a round's chain.
    __device__ Corner corner(int depth, bool unit, bool conjugated) const
    {
        const int lane = threadIdx.x % WARP;
        Corner made;
        read(made.own, lane, lane, conjugated);
        bool moderate = true;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            made.own[r][r] = lane * ROWS + r < depth ? made.own[r][r] : from_real<T>(1);
            made.divisors[r] = Divisor<T>::of(made.own[r][r]);
#pragma unroll
            for (int k = 0; k <= r; k++) {
                const auto bits = magnitude_bits(pivot_size(made.own[r][k]));
                moderate &= (k < r && bits == 0) || is_moderate<T>(unsigned(bits >> (8 * sizeof bits - 32)));
            }
        }
        moderate = __all_sync(ALL_LANES, moderate);
        made.division = unit ? Division::NONE : moderate ? Division::AT_THE_END : Division::WITH_SCALES;
#pragma unroll
        for (int k = 0; k < ROWS && made.division == Division::AT_THE_END; k++) {
            made.divisors[k].inverse = made.divisors[k].inverse * made.divisors[k].scale;
#pragma unroll
            for (int r = k + 1; r < ROWS; r++)
                made.own[r][k] = made.own[r][k] * made.divisors[k].inverse;
        }
        return made;
    }

    // Solves for a column, of which x[r] is row lane * ROWS + r. The solution goes to `solution`, in shared memory.
    __device__ void substitute(T (&x)[ROWS], const Corner &corner, int depth, bool conjugated, T *solution) const
    {
        if (corner.division == Division::NONE)
            substitute<Division::NONE>(x, corner, depth, conjugated, solution);
        else if (corner.division == Division::AT_THE_END)
            substitute<Division::AT_THE_END>(x, corner, depth, conjugated, solution);
        else
            substitute<Division::WITH_SCALES>(x, corner, depth, conjugated, solution);
        __syncwarp();
    }

  private:
    __device__ void read(T (&square)[ROWS][ROWS], int round, int lane, bool conjugated) const
    {
#pragma unroll
        for (int i = 0; i < RUNS; i++) {
            const Run run = squares[line(round)][i][place(round, max(lane, round))];
#pragma unroll
            for (int e = i * RUN; e < (i + 1) * RUN; e++)
                square[e / ROWS][e % ROWS] = conjugate_if(conjugated, run.entries[e % RUN]);
        }
    }

    // Each round's square is read during the round before. A lane that has had its turn goes on computing what nobody
    // uses, which is cheaper than holding it back.
    template <Division DIVISION>
    __device__ void substitute(T (&x)[ROWS], const Corner &corner, int depth, bool conjugated, T *solution) const
    {
        const int lane = threadIdx.x % WARP, rounds = (depth + ROWS - 1) / ROWS;
        T squares_by_turns[2][ROWS][ROWS];
        read(squares_by_turns[0], 0, lane, conjugated);
#pragma unroll 1
        for (int pair = 0; pair < rounds; pair += 2)
#pragma unroll
            for (int turn = 0; turn < 2; turn++) {
                const int round = pair + turn;
                T known[ROWS];
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    T rest = x[r];
#pragma unroll
                    for (int k = 0; k < r; k++)
                        rest = multiply_add(-corner.own[r][k], known[k], rest);
                    known[r] = DIVISION == Division::WITH_SCALES ? corner.divisors[r].divide(rest) : rest;
                }
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    known[r] = from_lane(
                        DIVISION == Division::AT_THE_END ? known[r] * corner.divisors[r].inverse : known[r], round);
                read(squares_by_turns[1 - turn], min(round + 1, WARP - 1), lane, conjugated);
#pragma unroll
                for (int e = 0; e < ROWS * ROWS; e++)
                    x[e % ROWS] =
                        multiply_add(-squares_by_turns[turn][e % ROWS][e / ROWS], known[e / ROWS], x[e % ROWS]);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    if (lane == 0)
                        solution[round * ROWS + r] = known[r];
            }
    }
};

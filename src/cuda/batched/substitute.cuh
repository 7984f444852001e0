// Substitution with a triangle in a tile, on vectors that are spread over a subwarp like the rows of a matrix.
#pragma once

#include "cuda/batched/tile.cuh"

namespace batched {

enum class Triangle { LOWER, UPPER };

struct UnitDiagonal {
    template <class T> __device__ T divide(T x, int, int) const { return x; }
};

template <class S> struct Divisors {
    Divisor<typename S::T> of_row[S::ROWS];

    __device__ typename S::T divide(typename S::T x, int /* vector */, int r) const { return of_row[r].divide(x); }
};

// Solves in place with a triangle of the tile or, if TRANSPOSED, of its transpose. The padding holds zeros.
template <Triangle TRIANGLE, bool TRANSPOSED = false, class S, int VECTORS, class Diagonal>
__device__ inline void substitute(const ThreadCoords<S> &coords, Tile<S> &tile, int n, const Diagonal &diagonal,
                                  typename S::T (&x)[VECTORS][S::ROWS])
{
    using T = typename S::T;
    constexpr bool DOWN = TRIANGLE == Triangle::LOWER;
    constexpr int UNROLLED = S::LANES < 4 ? S::LANES : VECTORS > 1 ? 2 : 4;
#pragma unroll
    for (int turn = 0; turn < S::ROWS; turn++) {
        const int source = DOWN ? turn : S::ROWS - 1 - turn;
        // Steps on padding change nothing, so whole groups of them can be unrolled.
#pragma unroll 1
        for (int group = 0; group < S::LANES; group += UNROLLED) {
            const int lowest = DOWN ? group : S::LANES - UNROLLED - group;
            if (source * S::LANES + lowest >= n)
                continue;
#pragma unroll
            for (int i = 0; i < UNROLLED; i++) {
                const int lane = lowest + (DOWN ? i : UNROLLED - 1 - i), k = source * S::LANES + lane;
                T solved[VECTORS];
#pragma unroll
                for (int v = 0; v < VECTORS; v++) {
                    solved[v] = diagonal.divide(x[v][source], v, source);
                    if constexpr (S::LANES > 1)
                        solved[v] = from_lane(solved[v], lane, S::LANES);
                }
#pragma unroll
                for (int r = DOWN ? source : 0; r < (DOWN ? S::ROWS : source + 1); r++) {
                    const T entry =
                        TRANSPOSED ? tile(coords.subwarp, k, coords.row(r)) : tile(coords.subwarp, coords.row(r), k);
                    const bool pending = r != source || (DOWN ? coords.lane > lane : coords.lane < lane);
#pragma unroll
                    for (int v = 0; v < VECTORS; v++)
                        x[v][r] = pending ? multiply_add(-entry, solved[v], x[v][r]) : x[v][r];
                }
            }
        }
#pragma unroll
        for (int v = 0; v < VECTORS; v++)
            x[v][source] = diagonal.divide(x[v][source], v, source);
    }
}

// Solves with L and then U. The right-hand sides are in the order of the factors' rows.
template <class S, int VECTORS>
__device__ inline void solve_factored(const ThreadCoords<S> &coords, Tile<S> &factors, int n,
                                      const Divisors<S> &divisors, typename S::T (&x)[VECTORS][S::ROWS])
{
    substitute<Triangle::LOWER>(coords, factors, n, UnitDiagonal{}, x);
    substitute<Triangle::UPPER>(coords, factors, n, divisors, x);
}

// Takes the columns of B through `rhs`, where solve(width) turns them into those of X. The first tile is loaded
// already.
template <class S, int COLS, class Solve>
__device__ inline void for_rhs_tiles(const ThreadCoords<S> &coords, Tile<S, COLS> &rhs, const Lines<typename S::T> &b,
                                     const Lines<typename S::T> &x, int n, int cols, Solve solve)
{
    for (int first = 0; first < cols; first += COLS) {
        const int width = min(cols - first, COLS);
        if (first > 0) {
            rhs.load(coords, b, n, width, first);
            await_loads(coords);
        }
        solve(width);
        rhs.store(coords, x, n, width, first);
        coords.sync();
    }
}

} // namespace batched

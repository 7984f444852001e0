// A warp's strip of a tile while it is factored or solved. Each lane holds whole rows, so a column needs no barrier.
#pragma once

#include "cuda/cholesky/square.cuh"

namespace cholesky {

template <class S, int SIDE> class StripRows {
    using T = typename S::T;
    static constexpr int ROWS = SIDE / WARP;

    S *const strip;
    const int lane = threadIdx.x % WARP;
    const int first_row; // the rows go round from here, which puts a diagonal square in the first lanes' first rows
    T x[ROWS][STRIP];

    __device__ T &stored(int r, int col) const
    {
        const unsigned row = unsigned(first_row + r * WARP + lane) % SIDE;
        return strip[row / STRIP](row % STRIP, col);
    }

    __device__ void scale(int col, Real<T> factor)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            x[r][col] = x[r][col] * factor;
    }

    // `entry` is the diagonal square's, in row `later` and column `col`.
    __device__ void eliminate(int later, int col, T entry)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            x[r][later] = multiply_add(-x[r][col], conjugate_if(true, entry), x[r][later]);
    }

  public:
    __device__ StripRows(S *strip, int first_row) : strip(strip), first_row(first_row)
    {
#pragma unroll
        for (int e = 0; e < ROWS * STRIP; e++)
            x[e / STRIP][e % STRIP] = stored(e / STRIP, e % STRIP);
    }

    // The lane of the next pivot works it out from its own entries, which takes a shuffle off the chain.
    __device__ void factor()
    {
        Real<T> pivot = real_part(x[0][0]);
#pragma unroll
        for (int col = 0; col < STRIP; col++) {
            const PivotRoot<Real<T>> root(from_lane(pivot, col));
            scale(col, root.inverse);
            const T own = x[0][col];
            if (col + 1 < STRIP)
                pivot = real_part(multiply_add(-own, conjugate_if(true, own), x[0][(col + 1) % STRIP]));
#pragma unroll
            for (int later = col + 1; later < STRIP; later++)
                eliminate(later, col, from_lane(own, later));
            x[0][col] = lane > col ? own : lane == col ? from_real<T>(root.root) : T{};
        }
    }

    // X D^H = the strip, for a diagonal square D of the factor.
    template <class Diagonal> __device__ void solve(const Diagonal &d)
    {
        const Real<T> inverse = reciprocal_of_normal(real_part(d(lane % STRIP, lane % STRIP)));
#pragma unroll
        for (int col = 0; col < STRIP; col++) {
            scale(col, from_lane(inverse, col));
#pragma unroll
            for (int later = col + 1; later < STRIP; later++)
                eliminate(later, col, d(later, col));
        }
    }

    __device__ void write() const
    {
#pragma unroll
        for (int e = 0; e < ROWS * STRIP; e++)
            stored(e / STRIP, e % STRIP) = x[e / STRIP][e % STRIP];
    }
};

} // namespace cholesky

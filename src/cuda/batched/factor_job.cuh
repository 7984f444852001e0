// What the checked and the unchecked kernels that factor small matrices have in common.
#pragma once

#include "cuda/batched/determinant.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/substitute.cuh"

namespace small {

template <class T> struct FactorJob {
    small_goal goal;
    int rows, cols, sides;
    int64_t count;
    Lines<T> a, b, out;
    Matrix<int32_t> pivots;
    int pivot_offset;
    determinant_sink determinants;
    verdict_sink sink;
};

// A few columns of B at a time.
template <class S> using SideTile = Tile<S, (S::WARPS > 4 ? S::WARPS : S::SIZE > 4 ? 4 : 2)>;

template <class S> FactorJob<typename S::T> factor_job(const small_request &request)
{
    const view a = request.a;
    const auto out =
        request.goal == SMALL_SOLUTION ? SideTile<S>::lines_of(request.out) : Tile<S>::lines_of(request.out);
    return {request.goal,
            int(a.rows),
            int(a.cols),
            int(request.b.cols),
            a.count,
            Tile<S>::lines_of(a),
            SideTile<S>::lines_of(request.b),
            out,
            Matrix<int32_t>(request.pivots),
            int(request.pivot_offset),
            request.determinants,
            request.sink};
}

template <class S>
__device__ inline void load_job(const Seat<S> &seat, Tile<S> &tile, SideTile<S> &sides,
                                const FactorJob<typename S::T> &job)
{
    await_previous_kernel();
    tile.load_padded(seat, job.a, job.rows, job.cols);
    if (job.goal == SMALL_SOLUTION)
        sides.load(seat, job.b, job.rows, min(job.sides, SideTile<S>::COLS));
    await_loads(seat);
}

template <class S> __device__ inline Divisors<S> pivot_divisors(const Seat<S> &seat, const Room<S> &room)
{
    Divisors<S> divisors;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors.of_row[r] = divisor_unless_spoilt(room.diagonal[seat.row(r)][seat.team], room.findings[seat.team]);
    return divisors;
}

} // namespace small

// What the checked and the unchecked kernels that factor small matrices have in common.
#pragma once

#include "cuda/batched/determinant.cuh"
#include "cuda/batched/launchers.h"
#include "cuda/batched/substitute.cuh"

namespace batched {

template <class T> struct FactorJob {
    small_goal goal;
    int rows, cols, rhs_count;
    int64_t count;
    Lines<T> a, b, out;
    Matrix<int32_t> pivots;
    int pivot_offset;
    determinant_sink determinants;
    verdict_sink sink;
};

// The tile of right-hand sides, which takes a few columns of B at a time.
template <class S> using RhsTile = Tile<S, (S::WARPS > 4 ? S::WARPS : S::SIZE > 4 ? 4 : 2)>;

template <class S> FactorJob<typename S::T> factor_job(const small_request &request)
{
    const view a = request.a;
    const auto out =
        request.goal == SMALL_SOLUTION ? RhsTile<S>::lines_of(request.out) : Tile<S>::lines_of(request.out);
    return {request.goal,
            int(a.rows),
            int(a.cols),
            int(request.b.cols),
            a.count,
            Tile<S>::lines_of(a),
            RhsTile<S>::lines_of(request.b),
            out,
            Matrix<int32_t>(request.pivots),
            int(request.pivot_offset),
            request.determinants,
            request.sink};
}

template <class S>
__device__ inline void load_job(const ThreadCoords<S> &coords, Tile<S> &tile, RhsTile<S> &rhs,
                                const FactorJob<typename S::T> &job)
{
    await_previous_kernel();
    tile.load_padded(coords, job.a, job.rows, job.cols);
    if (job.goal == SMALL_SOLUTION)
        rhs.load(coords, job.b, job.rows, min(job.rhs_count, RhsTile<S>::COLS));
    await_loads(coords);
}

template <class S>
__device__ inline Divisors<S> pivot_divisors(const ThreadCoords<S> &coords, const SharedStorage<S> &shared)
{
    Divisors<S> divisors;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors.of_row[r] =
            divisor_unless_spoilt(shared.diagonal[coords.row(r)][coords.subwarp], shared.findings[coords.subwarp]);
    return divisors;
}

} // namespace batched

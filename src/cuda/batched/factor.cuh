// LU factors of small matrices, and the determinants and solutions that follow from them, with memory read once.
// Elimination runs in registers. A solve then substitutes with the factors in shared memory, as LAPACK would: carrying
// B through a Gauss-Jordan elimination would not be backward stable. The three share a kernel to save compiling time.
#pragma once

#include "cuda/batched/factor_job.cuh"
#include "cuda/batched/instances.cuh"
#include "cuda/batched/sizes.cuh"

namespace batched {
namespace {

// Only a solve is given memory for `rhs`.
template <class S> struct FactorStorage : SharedStorage<S> {
    RhsTile<S> rhs;
};

template <class S>
__device__ void solve_rhs(const ThreadCoords<S> &coords, FactorStorage<S> &shared, const FactorJob<typename S::T> &job)
{
    using T = typename S::T;
    const int n = job.rows;
    const Divisors<S> divisors = pivot_divisors(coords, shared);
    FiniteWatch<T> watch;
    for_rhs_tiles(coords, shared.rhs, job.b, job.out, n, job.rhs_count, [&](int width) {
#pragma unroll 1
        for (int col = coords.warp; col < width; col += S::WARPS) {
            T x[1][S::ROWS];
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                const T entry = shared.rhs(coords.subwarp, shared.order[coords.row(r)][coords.subwarp], col);
                x[0][r] = coords.row(r) < n ? conjugate_if(job.b.conjugated, entry) : T{};
            }
            __syncwarp();
            solve_factored(coords, shared.tile, n, divisors, x);
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                watch.see(x[0][r]);
                shared.rhs(coords.subwarp, coords.row(r), col) = x[0][r];
            }
        }
    });
    watch.report(shared.findings[coords.subwarp], FOUND_BAD_RESULT);
    coords.sync();
}

template <class S>
__device__ void store_factors(const ThreadCoords<S> &coords, SharedStorage<S> &shared,
                              const FactorJob<typename S::T> &job)
{
    shared.tile.store(coords, job.out, job.rows, job.cols);
    const Matrix<int32_t> pivots = job.pivots.member(coords.member());
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        if (coords.in_first_subwarp() && coords.row(r) < min(job.rows, job.cols))
            pivots(coords.row(r)) = job.pivot_offset + shared.swap_of(coords.row(r), coords.subwarp);
}

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    factor(const FactorJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    FactorStorage<S> &shared = group_storage<FactorStorage<S>>(coords, group_bytes);
    load_job(coords, shared.tile, shared.rhs, job);
    Elimination<S, Method::LU> done(coords, shared, job.rows, job.cols, job.a.conjugated);

    int32_t &finding = shared.findings[coords.subwarp];
    if (job.rows != job.cols) {
        FiniteWatch<T> watch;
        done.for_entries([&](T entry, int, int) { watch.see(entry); });
        watch.report(finding, FOUND_NOT_FINITE);
    }
    if (job.goal != SMALL_DETERMINANT)
        done.write_factors();

    if (job.goal == SMALL_FACTORS) {
        store_factors(coords, shared, job);
    } else if (job.goal == SMALL_SOLUTION) {
        coords.sync();
        solve_rhs(coords, shared, job);
    } else {
        conclude_determinant(coords, shared, job.rows, 0, job.determinants);
    }
    if (coords.leads() && job.sink.first)
        deliver_report(job.sink, coords.member(), report_of(finding));
}

template <class S> cudaError_t launch_factor(const launch_target *target, const small_request &request)
{
    const size_t bytes = request.goal == SMALL_SOLUTION ? sizeof(FactorStorage<S>) : sizeof(SharedStorage<S>);
    return launch_groups<S, factor<S>>(target, request.a.count, bytes, factor_job<S>(request));
}

} // namespace

template <class T> cudaError_t launch_factor_as(const launch_target *target, const small_request &request)
{
    return for_shape_of<T>(request.a, [&](auto shape) { return launch_factor<decltype(shape)>(target, request); });
}

} // namespace batched

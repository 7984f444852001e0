// Solutions and determinants of small matrices with checking on: scaled, with a condition estimate, and for a solution
// refined. All of it happens in one kernel.
#pragma once

#include "cuda/batched/condition.cuh"
#include "cuda/batched/instances.cuh"
#include "cuda/batched/refine.cuh"
#include "cuda/batched/sizes.cuh"

#include <algorithm>

namespace batched {
namespace {

// Loads, scales and factors the matrices, and has the last warp estimate their rcond. The other warps don't wait for
// that, unless it decides whether to scale again.
template <class S>
__device__ Divisors<S> scale_and_factor(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                        const FactorJob<typename S::T> &job)
{
    const int n = job.rows, member = coords.subwarp;
    const bool estimates = coords.warp == S::WARPS - 1;
#pragma unroll 1
    for (bool first_try = true;; first_try = false) {
        const ThreadCoords<S> renewed = coords.renewed();
        load_job(renewed, shared.plain.tile, shared.rhs, job);
        if (estimates)
            shared.norms[member] = scale_tile(renewed, shared.plain.tile, shared.scales, n, first_try);
        coords.sync();
        if (job.goal == SMALL_SOLUTION && KEEPS_ORIGINAL<S>)
            shared.original.copy_from(renewed, shared.plain.tile);
        Elimination<S, Method::LU> done(coords, shared.plain, n, n, job.a.conjugated);
        note_largest_of_upper(coords, shared, done);
        done.write_factors();
        coords.sync();

        const Divisors<S> divisors = pivot_divisors(coords, shared.plain);
        const bool undecided = may_scale_again(coords, shared.scales, first_try);
        double rcond = 0;
        if (estimates)
            shared.rconds[member] = rcond = estimate_rcond(coords.renewed(), shared.plain, n, divisors,
                                                           shared.norms[member], !job.sink.reports && !undecided);
        if (!undecided || !must_scale_again(coords, shared.scales, estimates, shared.plain.findings[member], rcond))
            return divisors;
    }
}

template <class S>
__device__ void deliver_scaled_determinant(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                           const FactorJob<typename S::T> &job)
{
    int exponent = 0;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        exponent -=
            shared.scales.of_row[coords.row(r)][coords.subwarp] + shared.scales.of_col[coords.row(r)][coords.subwarp];
    conclude_determinant(coords, shared.plain, job.rows, exponent, job.determinants);
    coords.sync();
}

template <class S>
constexpr size_t SOLVE_BYTES = KEEPS_ORIGINAL<S> ? sizeof(CheckedStorage<S>) : offsetof(CheckedStorage<S>, original);

// The most threads on a multiprocessor that leave each the registers that it needs. In f32, where a solve's shared
// memory allows only 384 threads anyway, each gets more registers and nothing spills.
template <class S> constexpr int max_resident_threads()
{
    constexpr size_t SHARED_BYTES_A_MULTIPROCESSOR = 228 << 10;
    if (sizeof(typename S::T) > 4)
        return IS_COMPLEX<typename S::T> && S::LANES == WARP && S::WARPS == 1 ? 384 : 512;
    if (SHARED_BYTES_A_MULTIPROCESSOR / (S::GROUPS * SOLVE_BYTES<S>)*S::BLOCK <= 384)
        return std::max(384, S::BLOCK);
    return S::LANES == 1 ? 640 : 512;
}

template <class S>
__global__ void __launch_bounds__(S::BLOCK, std::min(S::RESIDENT_BLOCKS, max_resident_threads<S>() / S::BLOCK))
    checked(const FactorJob<typename S::T> job, int group_bytes)
{
    const ThreadCoords<S> coords(job.count);
    CheckedStorage<S> &shared = group_storage<CheckedStorage<S>>(coords, group_bytes);
    const Divisors<S> divisors = scale_and_factor(coords, shared, job);
    const bool solving = job.goal == SMALL_SOLUTION;
    solution_quality quality = {};
    if (solving)
        quality = refine_rhs(coords, shared, job, divisors);
    else
        deliver_scaled_determinant(coords, shared, job);
    if (coords.warp > 0)
        return;

    const int member = coords.subwarp;
    diagnosis d{TYPE_OF<typename S::T>,
                job.rows,
                shared.plain.findings[member],
                shared.scales.scaled[member],
                shared.rconds[member],
                growth_of(coords, shared),
                0};
    if (S::SIZE > MAX_ORDER_WITHOUT_GROWTH &&
        coords.any_member(has_grown(d.growth) && (!solving || spoils_result(d.finding))))
        d.residual = lu_residual(coords, shared, job);
    if (coords.leads())
        deliver_report(job.sink, coords.member(), solving ? solution_report(d, quality) : condition_report(d));
}

template <class S> cudaError_t launch_checked(const launch_target *target, const small_request &request)
{
    const size_t bytes = request.goal == SMALL_SOLUTION ? SOLVE_BYTES<S> : offsetof(CheckedStorage<S>, rhs);
    return launch_groups<S, checked<S>>(target, request.a.count, bytes, factor_job<S>(request));
}

} // namespace

template <class T> cudaError_t launch_checked_as(const launch_target *target, const small_request &request)
{
    return for_shape_of<T>(request.a, [&](auto shape) { return launch_checked<decltype(shape)>(target, request); });
}

} // namespace batched

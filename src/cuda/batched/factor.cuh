// LU factors of small matrices, and the determinants and solutions that follow from them, with memory read once.
// Elimination runs in registers. A solve then substitutes with the factors in shared memory, as LAPACK would: carrying
// B through a Gauss-Jordan elimination would not be backward stable. The three share a kernel to save compiling time.
#pragma once

#include "cuda/batched/factor_job.cuh"

namespace small {
namespace {

// Only a solve is given memory for `sides`.
template <class S> struct FactorRoom : Room<S> {
    SideTile<S> sides;
};

template <class S>
__device__ void solve_sides(const Seat<S> &seat, FactorRoom<S> &room, const FactorJob<typename S::T> &job)
{
    using T = typename S::T;
    const int n = job.rows;
    const Divisors<S> divisors = pivot_divisors(seat, room);
    FiniteWatch<T> watch;
    for_side_tiles(seat, room.sides, job.b, job.out, n, job.sides, [&](int width) {
#pragma unroll 1
        for (int col = seat.warp; col < width; col += S::WARPS) {
            T x[1][S::ROWS];
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                const T entry = room.sides(seat.team, room.order[seat.row(r)][seat.team], col);
                x[0][r] = seat.row(r) < n ? conjugate_if(job.b.conjugated, entry) : T{};
            }
            __syncwarp();
            solve_factored(seat, room.tile, n, divisors, x);
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                watch.see(x[0][r]);
                room.sides(seat.team, seat.row(r), col) = x[0][r];
            }
        }
    });
    watch.report(room.findings[seat.team], FOUND_BAD_RESULT);
    seat.sync();
}

template <class S>
__device__ void store_factors(const Seat<S> &seat, Room<S> &room, const FactorJob<typename S::T> &job)
{
    room.tile.store(seat, job.out, job.rows, job.cols);
    const Matrix<int32_t> pivots = job.pivots.member(seat.member());
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        if (seat.in_first_team() && seat.row(r) < min(job.rows, job.cols))
            pivots(seat.row(r)) = job.pivot_offset + room.swap_of(seat.row(r), seat.team);
}

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    factor(const FactorJob<typename S::T> job, int crew_bytes)
{
    using T = typename S::T;
    const Seat<S> seat(job.count);
    FactorRoom<S> &room = crew_room<FactorRoom<S>>(seat, crew_bytes);
    load_job(seat, room.tile, room.sides, job);
    Elimination<S, Method::LU> done(seat, room, job.rows, job.cols, job.a.conjugated);

    int32_t &finding = room.findings[seat.team];
    if (job.rows != job.cols) {
        FiniteWatch<T> watch;
        done.for_entries([&](T entry, int, int) { watch.see(entry); });
        watch.report(finding, FOUND_NOT_FINITE);
    }
    if (job.goal != SMALL_DETERMINANT)
        done.write_factors();

    if (job.goal == SMALL_FACTORS) {
        store_factors(seat, room, job);
    } else if (job.goal == SMALL_SOLUTION) {
        seat.sync();
        solve_sides(seat, room, job);
    } else {
        conclude_determinant(seat, room, job.rows, 0, job.determinants);
    }
    if (seat.leads() && job.sink.first)
        deliver_report(job.sink, seat.member(), report_of(finding));
}

template <class S> cudaError_t launch_factor(const launch_target *target, const small_request &request)
{
    const size_t bytes = request.goal == SMALL_SOLUTION ? sizeof(FactorRoom<S>) : sizeof(Room<S>);
    return launch_crews<S, factor<S>>(target, request.a.count, bytes, factor_job<S>(request));
}

} // namespace
} // namespace small

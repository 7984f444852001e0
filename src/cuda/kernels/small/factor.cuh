// LU factors of small matrices, and the determinants and solutions that follow from them, with memory read once.
// Elimination runs in registers. A solve then substitutes with the factors in shared memory, as LAPACK would: carrying
// B through a Gauss-Jordan elimination would not be backward stable. The three share a kernel to save compiling time.
#pragma once

#include "cuda/kernels/small/determinant.cuh"
#include "cuda/kernels/small/launchers.h"
#include "cuda/kernels/small/substitute.cuh"

namespace small {
namespace {

template <class T> struct FactorJob {
    small_goal goal;
    int rows, cols, sides;
    int64_t count;
    Lines<T> a, b, out;
    Matrix<int32_t> pivots;
    determinant_sink determinants;
    verdict_sink sink;
};

// A few columns of B at a time.
template <class S> using SideTile = Tile<S, (S::WARPS > 4 ? S::WARPS : S::SIZE > 4 ? 4 : 2)>;

// Only a solve is given memory for `sides`.
template <class S> struct FactorRoom : Room<S> {
    SideTile<S> sides;
};

template <class S>
__device__ void solve_sides(const Seat<S> &seat, FactorRoom<S> &room, const FactorJob<typename S::T> &job)
{
    using T = typename S::T;
    const int n = job.rows;
    Divisors<S> divisors;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors.of_row[r] = divisor_unless_spoilt(room.diagonal[seat.row(r)][seat.team], room.findings[seat.team]);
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
            substitute<Triangle::LOWER>(seat, room.tile, n, NoDivisors{}, x);
            substitute<Triangle::UPPER>(seat, room.tile, n, divisors, x);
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
            pivots(seat.row(r)) = room.swaps[seat.row(r)][seat.team];
}

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    factor(const FactorJob<typename S::T> job, int crew_bytes)
{
    using T = typename S::T;
    const Seat<S> seat(job.count);
    FactorRoom<S> &room = crew_room<FactorRoom<S>>(seat, crew_bytes);
    await_previous_kernel();
    room.tile.load_padded(seat, job.a, job.rows, job.cols);
    if (job.goal == SMALL_SOLUTION)
        room.sides.load(seat, job.b, job.rows, min(job.sides, SideTile<S>::COLS));
    await_loads(seat);
    Elimination<S, Method::LU> done(seat, room, job.rows, job.cols, job.a.conjugated);

    int32_t &finding = room.findings[seat.team];
    if (job.rows != job.cols) {
        FiniteWatch<T> watch;
        done.for_entries([&](T entry, int, int) { watch.see(entry); });
        watch.report(finding, FOUND_NOT_FINITE);
    }
    if (job.goal != SMALL_DETERMINANT)
        done.for_entries([&](T entry, int r, int col) { room.tile(seat.team, done.position[r], col) = entry; });

    if (job.goal == SMALL_FACTORS) {
        store_factors(seat, room, job);
    } else if (job.goal == SMALL_SOLUTION) {
        seat.sync();
        solve_sides(seat, room, job);
    } else if (seat.warp == 0) {
        const crout_determinant determinant = team_determinant(seat, room, job.rows, 0);
        if (seat.leads())
            deliver_determinant(job.determinants, seat.member(), determinant);
    }
    if (seat.leads() && job.sink.first)
        deliver_report(job.sink, seat.member(), report_of(finding));
}

template <class S> cudaError_t launch_factor(const launch_target *target, const small_request &request)
{
    const bool solving = request.goal == SMALL_SOLUTION;
    const view a = request.a;
    const FactorJob<typename S::T> job{request.goal,
                                       int(a.rows),
                                       int(a.cols),
                                       int(request.b.cols),
                                       a.count,
                                       Tile<S>::lines_of(a),
                                       SideTile<S>::lines_of(request.b),
                                       solving ? SideTile<S>::lines_of(request.out) : Tile<S>::lines_of(request.out),
                                       Matrix<int32_t>(request.pivots),
                                       request.determinants,
                                       request.sink};
    return launch_crews<S, factor<S>>(target, a.count, solving ? sizeof(FactorRoom<S>) : sizeof(Room<S>), job);
}

} // namespace
} // namespace small

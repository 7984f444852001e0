// The inverses of small matrices, by Gauss-Jordan elimination in registers. Memory is read once and written once.
// Row operations on A itself, never on its transpose, are what keep |I - X A| small in both layouts.
#pragma once

#include "cuda/batched/eliminate.cuh"
#include "cuda/batched/scaling.cuh"

namespace small {
namespace {

template <class T> struct InvertJob {
    Lines<T> a, x;
    int n;
    int64_t count;
    bool check;
    verdict_sink sink;
};

// There is memory for the rest only when checking.
template <class S> struct InvertRoom : Room<S> {
    ScaleExponents<S> scales;
    double norms[S::MEMBERS];
};

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    invert(const InvertJob<typename S::T> job, int crew_bytes)
{
    using T = typename S::T;
    const Seat<S> seat(job.count);
    InvertRoom<S> &room = crew_room<InvertRoom<S>>(seat, crew_bytes);
    await_previous_kernel();
    room.tile.load_padded(seat, job.a, job.n, job.n);
    await_loads(seat);
    if (job.check) {
        if (seat.warp == 0)
            room.norms[seat.team] = scale_tile(seat, room.tile, room.scales, job.n);
        seat.sync();
    }
    Elimination<S, Method::GAUSS_JORDAN> done(seat, room, job.n, job.n, job.a.conjugated);

    // The rows are still to be divided by their pivots, and the swaps of rows come back as swaps of columns.
    int32_t &finding = room.findings[seat.team];
    Divisor<T> divisors[S::ROWS];
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors[r] = divisor_unless_spoilt(room.diagonal[done.position[r]][seat.team], finding);
    FiniteWatch<T> watch;
    int col = 0;
    done.for_entries([&](T entry, int r, int step) {
        col = r == 0 ? room.order[step][seat.team] : col;
        entry = divisors[r].divide(entry);
        watch.see(entry);
        room.tile(seat.team, done.position[r], col) = entry;
    });
    seat.sync();
    double rcond = 0;
    if (job.check && seat.warp == 0) {
        rcond = reciprocal_condition(room.norms[seat.team], one_norm(seat, room.tile, job.n));
        if (__any_sync(ALL_LANES, room.scales.scaled[seat.team]))
            apply_scales(seat, room.tile, job.n, room.scales.of_col, room.scales.of_row,
                         [&](T entry) { watch.see(entry); });
    }
    watch.report(finding, FOUND_BAD_RESULT);
    room.tile.store(seat, job.x, job.n, job.n);
    if (seat.leads())
        deliver_report(job.sink, seat.member(),
                       job.check ? condition_report(TYPE_OF<T>, finding, room.scales.scaled[seat.team], rcond)
                                 : report_of(finding));
}

template <class S> cudaError_t launch_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    const InvertJob<typename S::T> job{Tile<S>::lines_of(a), Tile<S>::lines_of(x), int(a.rows), a.count, check, sink};
    return launch_crews<S, invert<S>>(target, a.count, check ? sizeof(InvertRoom<S>) : sizeof(Room<S>), job);
}

} // namespace
} // namespace small

// The inverses of small matrices, by Gauss-Jordan elimination in registers. Memory is read once and written once.
// Row operations on A itself, never on its transpose, are what keep |I - X A| small in both layouts.
#pragma once

#include "cuda/kernels/small/eliminate.cuh"

namespace small {
namespace {

template <class T> struct InvertJob {
    Lines<T> a, x;
    int n;
    int64_t count;
    bool check;
    verdict_sink sink;
};

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    invert(const InvertJob<typename S::T> job, int crew_bytes)
{
    using T = typename S::T;
    const Seat<S> seat(job.count);
    Room<S> &room = crew_room<Room<S>>(seat, crew_bytes);
    await_previous_kernel();
    room.tile.load_padded(seat, job.a, job.n, job.n);
    await_loads(seat);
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
    watch.report(finding, FOUND_BAD_RESULT);
    room.tile.store(seat, job.x, job.n, job.n);
    if (seat.leads())
        deliver_report(job.sink, seat.member(), report_of(finding));
}

template <class S> cudaError_t launch_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    const InvertJob<typename S::T> job{Tile<S>::lines_of(a), Tile<S>::lines_of(x), int(a.rows), a.count, check, sink};
    return launch_crews<S, invert<S>>(target, a.count, sizeof(Room<S>), job);
}

} // namespace
} // namespace small

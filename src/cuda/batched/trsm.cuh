// Triangular solves with small matrices. The triangle stays in shared memory while the columns of B pass through
// registers four at a time, so that each entry read serves four multiply-adds.
#pragma once

#include "cuda/batched/findings.cuh"
#include "cuda/batched/substitute.cuh"

namespace small {
namespace {

constexpr int VECTORS_AT_ONCE = 4;

template <class T> struct TrsmJob {
    Lines<T> lower, b, x;
    int n, sides;
    int64_t count;
    bool unit, reversed;
    T alpha;
    verdict_sink sink;
};

template <class S> struct TrsmRoom {
    using Sides = Tile<S, VECTORS_AT_ONCE * S::WARPS>;
    Tile<S> tile;
    Sides sides;
    int32_t findings[S::MEMBERS];
};

template <class S>
__device__ void inspect_triangle(const Seat<S> &seat, TrsmRoom<S> &room, const TrsmJob<typename S::T> &job)
{
    FiniteWatch<typename S::T> watch;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
#pragma unroll 4
        for (int col = 0; col < (r + 1) * S::LANES; col += S::WARPS)
            watch.see(room.tile(seat.team, seat.row(r), min(col + seat.warp, S::SIZE - 1)));
        const int row = seat.row(r);
        if (!job.unit && row < job.n)
            inspect_pivot(room.findings[seat.team], room.tile(seat.team, row, row),
                          job.reversed ? job.n - 1 - row : row);
    }
    watch.report(room.findings[seat.team], FOUND_NOT_FINITE);
    seat.sync();
}

// Solves for some columns of the side tile, in place. With a conjugated triangle, it is X and B that are conjugated.
template <int VECTORS, class S>
__device__ void solve_columns(const Seat<S> &seat, TrsmRoom<S> &room, const TrsmJob<typename S::T> &job,
                              const Divisors<S> &divisors, int first, int width, FiniteWatch<typename S::T> &watch)
{
    using T = typename S::T;
    T x[VECTORS][S::ROWS];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            T entry = conjugate_if(job.b.conjugated, room.sides(seat.team, seat.row(r), first + v));
            entry = job.alpha == from_real<T>(1) ? entry : job.alpha * entry;
            x[v][r] = seat.row(r) < job.n && first + v < width ? conjugate_if(job.lower.conjugated, entry) : T{};
        }
    }
    substitute<Triangle::LOWER>(seat, room.tile, job.n, divisors, x);
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            watch.see(x[v][r]);
            room.sides(seat.team, seat.row(r), first + v) = conjugate_if(job.lower.conjugated, x[v][r]);
        }
    }
}

template <class S> __global__ void __launch_bounds__(S::BLOCK) trsm(const TrsmJob<typename S::T> job, int crew_bytes)
{
    using T = typename S::T;
    constexpr int AT_ONCE = TrsmRoom<S>::Sides::COLS;
    const Seat<S> seat(job.count);
    TrsmRoom<S> &room = crew_room<TrsmRoom<S>>(seat, crew_bytes);
    int32_t &finding = room.findings[seat.team];
    finding = FOUND_NOTHING;
    room.tile.clear(seat);
    await_previous_kernel();
    room.tile.visit(seat, job.lower, job.n, job.n, 0, [&](T &inside, const T &outside, int row, int col) {
        if (row >= col + job.unit)
            copy_async(&inside, &outside);
    });
    room.sides.load(seat, job.b, job.n, min(job.sides, AT_ONCE));
    await_loads(seat);
    if (job.sink.first)
        inspect_triangle(seat, room, job);

    Divisors<S> divisors;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const int row = seat.row(r);
        divisors.of_row[r] =
            divisor_unless_spoilt(job.unit || row >= job.n ? from_real<T>(1) : room.tile(seat.team, row, row), finding);
    }
    FiniteWatch<T> watch;
    for_side_tiles(seat, room.sides, job.b, job.x, job.n, job.sides, [&](int width) {
        if (width > S::WARPS)
            solve_columns<VECTORS_AT_ONCE>(seat, room, job, divisors, seat.warp * VECTORS_AT_ONCE, width, watch);
        else if (seat.warp < width)
            solve_columns<1>(seat, room, job, divisors, seat.warp, width, watch);
    });
    watch.report(finding, FOUND_BAD_RESULT);
    seat.sync();
    if (seat.leads() && job.sink.first)
        deliver_report(job.sink, seat.member(), report_of(finding));
}

template <class S>
cudaError_t launch_trsm(const launch_target *target, view lower, bool unit, scalar alpha, view b, view x,
                        verdict_sink sink)
{
    using T = typename S::T;
    using Sides = typename TrsmRoom<S>::Sides;
    // The first zero in the caller's order is wanted, so the kernel counts that way itself.
    const bool reversed = sink.pivots_reversed_from != 0;
    sink.pivots_reversed_from = 0;
    const TrsmJob<T> job{Tile<S>::lines_of(lower),
                         Sides::lines_of(b),
                         Sides::lines_of(x),
                         int(x.rows),
                         int(x.cols),
                         x.count,
                         unit,
                         reversed,
                         from_scalar<T>(alpha),
                         sink};
    return launch_crews<S, trsm<S>>(target, x.count, sizeof(TrsmRoom<S>), job);
}

} // namespace
} // namespace small

// The inverses of small matrices, by Gauss-Jordan elimination in registers. Memory is read once and written once.
// Row operations on A itself, never on its transpose, are what keep |I - X A| small in both layouts.
#pragma once

#include "cuda/batched/eliminate.cuh"
#include "cuda/batched/scaling.cuh"

namespace batched {
namespace {

template <class T> struct InvertJob {
    Lines<T> a, x;
    int n;
    int64_t count;
    bool check;
    verdict_sink sink;
};

// There is memory for the rest only when checking.
template <class S> struct InvertStorage : SharedStorage<S> {
    ScaleExponents<S> scales;
    double norms[S::MEMBERS];
};

template <class S>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    invert(const InvertJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    InvertStorage<S> &shared = group_storage<InvertStorage<S>>(coords, group_bytes);
    await_previous_kernel();
    shared.tile.load_padded(coords, job.a, job.n, job.n);
    await_loads(coords);
    if (job.check) {
        if (coords.warp == 0)
            shared.norms[coords.subwarp] = scale_tile(coords, shared.tile, shared.scales, job.n);
        coords.sync();
    }
    Elimination<S, Method::GAUSS_JORDAN> done(coords, shared, job.n, job.n, job.a.conjugated);

    // The rows are still to be divided by their pivots, and the swaps of rows come back as swaps of columns.
    int32_t &finding = shared.findings[coords.subwarp];
    Divisor<T> divisors[S::ROWS];
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors[r] = divisor_unless_spoilt(shared.diagonal[done.position[r]][coords.subwarp], finding);
    FiniteWatch<T> watch;
    int col = 0;
    done.for_entries([&](T entry, int r, int step) {
        col = r == 0 ? shared.order[step][coords.subwarp] : col;
        entry = divisors[r].divide(entry);
        watch.see(entry);
        shared.tile(coords.subwarp, done.position[r], col) = entry;
    });
    coords.sync();
    double rcond = 0;
    if (job.check && coords.warp == 0) {
        rcond = reciprocal_condition(shared.norms[coords.subwarp], one_norm(coords, shared.tile, job.n));
        if (__any_sync(ALL_LANES, shared.scales.scaled[coords.subwarp]))
            apply_scales(coords, shared.tile, job.n, shared.scales.of_col, shared.scales.of_row,
                         [&](T entry) { watch.see(entry); });
    }
    watch.report(finding, FOUND_BAD_RESULT);
    shared.tile.store(coords, job.x, job.n, job.n);
    if (coords.leads())
        deliver_report(job.sink, coords.member(),
                       job.check ? condition_report(TYPE_OF<T>, finding, shared.scales.scaled[coords.subwarp], rcond)
                                 : report_of(finding));
}

template <class S> cudaError_t launch_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    const InvertJob<typename S::T> job{Tile<S>::lines_of(a), Tile<S>::lines_of(x), int(a.rows), a.count, check, sink};
    return launch_groups<S, invert<S>>(target, a.count, check ? sizeof(InvertStorage<S>) : sizeof(SharedStorage<S>),
                                       job);
}

} // namespace
} // namespace batched

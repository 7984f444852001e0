// Triangular solves with small matrices. The triangle stays in shared memory while the columns of B pass through
// registers four at a time, so that each entry read serves four multiply-adds.
#pragma once

#include "cuda/batched/findings.cuh"
#include "cuda/batched/substitute.cuh"

namespace batched {
namespace {

constexpr int VECTORS_AT_ONCE = 4;

template <class T> struct TrsmJob {
    Lines<T> lower, b, x;
    int n, rhs_count;
    int64_t count;
    bool unit, reversed;
    T alpha;
    verdict_sink sink;
};

template <class S> struct TrsmStorage {
    using Rhs = Tile<S, VECTORS_AT_ONCE * S::WARPS>;
    Tile<S> tile;
    Rhs rhs;
    int32_t findings[S::MEMBERS];
};

template <class S>
__device__ void inspect_triangle(const ThreadCoords<S> &coords, TrsmStorage<S> &shared,
                                 const TrsmJob<typename S::T> &job)
{
    FiniteWatch<typename S::T> watch;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
#pragma unroll 4
        for (int col = 0; col < (r + 1) * S::LANES; col += S::WARPS)
            watch.see(shared.tile(coords.subwarp, coords.row(r), min(col + coords.warp, S::SIZE - 1)));
        const int row = coords.row(r);
        if (!job.unit && row < job.n)
            inspect_pivot(shared.findings[coords.subwarp], shared.tile(coords.subwarp, row, row),
                          job.reversed ? job.n - 1 - row : row);
    }
    watch.report(shared.findings[coords.subwarp], FOUND_NOT_FINITE);
    coords.sync();
}

// Solves for some columns of the tile of right-hand sides, in place. With a conjugated triangle, it is X and B that are
// conjugated.
template <int VECTORS, class S>
__device__ void solve_columns(const ThreadCoords<S> &coords, TrsmStorage<S> &shared, const TrsmJob<typename S::T> &job,
                              const Divisors<S> &divisors, int first, int width, FiniteWatch<typename S::T> &watch)
{
    using T = typename S::T;
    T x[VECTORS][S::ROWS];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            T entry = conjugate_if(job.b.conjugated, shared.rhs(coords.subwarp, coords.row(r), first + v));
            entry = job.alpha == from_real<T>(1) ? entry : job.alpha * entry;
            x[v][r] = coords.row(r) < job.n && first + v < width ? conjugate_if(job.lower.conjugated, entry) : T{};
        }
    }
    substitute<Triangle::LOWER>(coords, shared.tile, job.n, divisors, x);
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            watch.see(x[v][r]);
            shared.rhs(coords.subwarp, coords.row(r), first + v) = conjugate_if(job.lower.conjugated, x[v][r]);
        }
    }
}

// On Turing, the compiler would spill to make room for more blocks.
template <class S>
__global__ void __launch_bounds__(S::BLOCK, COMPILED_WITH(GPU_CP_ASYNC) ? 0 : 1)
    trsm(const TrsmJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    constexpr int AT_ONCE = TrsmStorage<S>::Rhs::COLS;
    const ThreadCoords<S> coords(job.count);
    TrsmStorage<S> &shared = group_storage<TrsmStorage<S>>(coords, group_bytes);
    int32_t &finding = shared.findings[coords.subwarp];
    finding = FOUND_NOTHING;
    shared.tile.clear(coords);
    await_previous_kernel();
    shared.tile.visit(coords, job.lower, job.n, job.n, 0, [&](T &inside, const T &outside, int row, int col) {
        if (row >= col + job.unit)
            copy_async(&inside, &outside);
    });
    shared.rhs.load(coords, job.b, job.n, min(job.rhs_count, AT_ONCE));
    await_loads(coords);
    if (job.sink.first)
        inspect_triangle(coords, shared, job);

    Divisors<S> divisors;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const int row = coords.row(r);
        divisors.of_row[r] = divisor_unless_spoilt(
            job.unit || row >= job.n ? from_real<T>(1) : shared.tile(coords.subwarp, row, row), finding);
    }
    FiniteWatch<T> watch;
    for_rhs_tiles(coords, shared.rhs, job.b, job.x, job.n, job.rhs_count, [&](int width) {
        if (width > S::WARPS)
            solve_columns<VECTORS_AT_ONCE>(coords, shared, job, divisors, coords.warp * VECTORS_AT_ONCE, width, watch);
        else if (coords.warp < width)
            solve_columns<1>(coords, shared, job, divisors, coords.warp, width, watch);
    });
    watch.report(finding, FOUND_BAD_RESULT);
    coords.sync();
    if (coords.leads() && job.sink.first)
        deliver_report(job.sink, coords.member(), report_of(finding));
}

template <class S>
cudaError_t launch_trsm(const launch_target *target, view lower, bool unit, scalar alpha, view b, view x,
                        verdict_sink sink)
{
    using T = typename S::T;
    using Rhs = typename TrsmStorage<S>::Rhs;
    // The first zero in the caller's order is wanted, so the kernel counts that way itself.
    const bool reversed = sink.pivots_reversed_from != 0;
    sink.pivots_reversed_from = 0;
    const TrsmJob<T> job{Tile<S>::lines_of(lower),
                         Rhs::lines_of(b),
                         Rhs::lines_of(x),
                         int(x.rows),
                         int(x.cols),
                         x.count,
                         unit,
                         reversed,
                         from_scalar<T>(alpha),
                         sink};
    return launch_groups<S, trsm<S>>(target, x.count, sizeof(TrsmStorage<S>), job);
}

} // namespace
} // namespace batched

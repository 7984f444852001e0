// The inverses of small matrices, by Gauss-Jordan elimination in registers. Memory is read once and written once.
// Row operations on A itself, never on its transpose, are what keep |I - X A| small in both layouts.
#pragma once

#include "cuda/batched/eliminate.cuh"
#include "cuda/batched/instances.cuh"
#include "cuda/batched/scaling.cuh"
#include "cuda/batched/sizes.cuh"

namespace batched {
namespace {

template <class T> struct InvertJob {
    Lines<T> a, x;
    int n;
    int64_t count;
    bool check;
    verdict_sink sink;
};

// Only a checked inverse is given memory from `scales` on.
template <class S> struct InvertStorage : SharedStorage<S> {
    ScaleExponents<S> scales;
    double norms[S::MEMBERS];
    typename S::T probe_product[S::SIZE > MAX_ORDER_WITHOUT_GROWTH ? S::SIZE : 1][S::MEMBERS]; // S v
};

// Calls take(row, sum) for the lane's rows of the tile times a vector, whose k-th entry is entry(k).
template <class S, class Entry, class Take>
__device__ void multiply_tile(const ThreadCoords<S> &coords, Tile<S> &tile, int n, Entry entry, Take take)
{
    using T = typename S::T;
    T sums[S::ROWS] = {};
    in_groups<S>(n, [&](int k) {
        const T factor = entry(k);
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            sums[r] = multiply_add(tile(coords.subwarp, coords.row(r), k), factor, sums[r]);
    });
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        take(coords.row(r), sums[r]);
}

// Gauss-Jordan elimination leaves no U in which to look for growth, so the residual is always measured.
template <class S>
__device__ void scale_and_probe(const ThreadCoords<S> &coords, InvertStorage<S> &shared,
                                const InvertJob<typename S::T> &job, bool first_try)
{
    using T = typename S::T;
    shared.norms[coords.subwarp] = scale_tile(coords, shared.tile, shared.scales, job.n, first_try);
    if constexpr (S::SIZE > MAX_ORDER_WITHOUT_GROWTH)
        multiply_tile(
            coords, shared.tile, job.n, [](int k) { return from_real<T>(probe_entry(k)); },
            [&](int row, T sum) { shared.probe_product[row][coords.subwarp] = conjugate_if(job.a.conjugated, sum); });
}

// max |X S v - v|, with X in the tile.
template <class S> __device__ double probe_residual(const ThreadCoords<S> &coords, InvertStorage<S> &shared, int n)
{
    using T = typename S::T;
    unsigned largest = 0;
    multiply_tile(
        coords, shared.tile, n, [&](int k) { return shared.probe_product[k][coords.subwarp]; },
        [&](int row, T sum) {
            largest = max(largest, row < n ? rough_size(sum - from_real<T>(probe_entry(row))) : 0);
        });
    return from_rough_size<Real<T>>(subwarp_max<S::LANES>(largest));
}

// Only growth makes the residual large. Where there is no inverse to measure, the pivots have to tell.
template <class S>
__device__ crout_report checked_report(const ThreadCoords<S> &coords, InvertStorage<S> &shared, int n, double rcond,
                                       double residual)
{
    constexpr int TYPE = TYPE_OF<typename S::T>;
    const int member = coords.subwarp;
    diagnosis d{TYPE, n, shared.findings[member], shared.scales.scaled[member], rcond, 0, residual * rcond};
    if (S::SIZE > MAX_ORDER_WITHOUT_GROWTH && (is_large_residual(TYPE, n, d.residual) ||
                                               exceeds_root_of_roundoff(TYPE, residual) || !is_clear(TYPE, rcond))) {
        double largest = 0;
#pragma unroll 1
        for (int k = 0; k < n; k++)
            largest = worse(largest, pivot_size(shared.diagonal[k][member]));
        d.growth = pivot_growth(largest, shared.norms[member]);
        d.residual = residual <= DBL_MAX ? relative_inverse_residual(TYPE, n, residual, rcond, d.growth)
                                         : d.growth * unit_roundoff(TYPE);
        if (residual <= DBL_MAX && is_large_residual(TYPE, n, d.residual))
            d.growth = INFINITY;
    }
    return condition_report(d);
}

// Replaces the matrices in the tile by their inverses.
template <class S>
__device__ FiniteWatch<typename S::T> invert_tile(const ThreadCoords<S> &coords, SharedStorage<S> &shared,
                                                  const InvertJob<typename S::T> &job)
{
    using T = typename S::T;
    Elimination<S, Method::GAUSS_JORDAN> done(coords, shared, job.n, job.n, job.a.conjugated);

    // The rows are still to be divided by their pivots, and the swaps of rows come back as swaps of columns.
    Divisor<T> divisors[S::ROWS];
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        divisors[r] =
            divisor_unless_spoilt(shared.diagonal[done.position[r]][coords.subwarp], shared.findings[coords.subwarp]);
    FiniteWatch<T> watch;
    int col = 0;
    done.for_entries([&](T entry, int r, int step) {
        col = r == 0 ? shared.order[step][coords.subwarp] : col;
        entry = divisors[r].divide(entry);
        watch.see(entry);
        shared.tile(coords.subwarp, done.position[r], col) = entry;
    });
    coords.sync();
    return watch;
}

// With a row of 32 doubles in each lane, more blocks would make the elimination spill.
template <class S> constexpr int RESIDENT_INVERSES = std::is_same_v<S, Shape<double, 32, 1>> ? 6 : S::RESIDENT_BLOCKS;

template <class S>
__global__ void __launch_bounds__(S::BLOCK, RESIDENT_INVERSES<S>)
    invert(const InvertJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    InvertStorage<S> &shared = group_storage<InvertStorage<S>>(coords, group_bytes);
    const bool checks = job.check && coords.warp == 0;
    FiniteWatch<T> watch;
    double rcond = 0, residual = 0;
    await_previous_kernel();
#pragma unroll 1
    for (bool first_try = true;; first_try = false) {
        shared.tile.load_padded(coords.renewed(), job.a, job.n, job.n);
        await_loads(coords);
        if (checks)
            scale_and_probe(coords.renewed(), shared, job, first_try);
        if (job.check)
            coords.sync();
        watch = invert_tile(coords, shared, job);
        rcond = checks
                    ? reciprocal_condition(shared.norms[coords.subwarp], one_norm(coords.renewed(), shared.tile, job.n))
                    : 0;
        if (!job.check || !may_scale_again(coords, shared.scales, first_try) ||
            !must_scale_again(coords, shared.scales, checks, shared.findings[coords.subwarp], rcond))
            break;
    }
    if (checks) {
        if constexpr (S::SIZE > MAX_ORDER_WITHOUT_GROWTH)
            residual = probe_residual(coords, shared, job.n);
        if (__any_sync(ALL_LANES, shared.scales.scaled[coords.subwarp])) {
            __syncwarp();
            apply_scales(coords, shared.tile, job.n, shared.scales.of_col, shared.scales.of_row,
                         [&](T entry) { watch.see(entry); });
        }
    }
    int32_t &finding = shared.findings[coords.subwarp];
    watch.report(finding, FOUND_BAD_RESULT);
    shared.tile.store(coords, job.x, job.n, job.n);
    if (coords.leads())
        deliver_report(job.sink, coords.member(),
                       job.check ? checked_report(coords, shared, job.n, rcond, residual) : report_of(finding));
}

template <class S> cudaError_t launch_invert(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    const InvertJob<typename S::T> job{Tile<S>::lines_of(a), Tile<S>::lines_of(x), int(a.rows), a.count, check, sink};
    return launch_groups<S, invert<S>>(target, a.count, check ? sizeof(InvertStorage<S>) : sizeof(SharedStorage<S>),
                                       job);
}

} // namespace

template <class T>
cudaError_t launch_invert_as(const launch_target *target, view a, view x, bool check, verdict_sink sink)
{
    return for_shape_of<T>(a, [&](auto shape) { return launch_invert<decltype(shape)>(target, a, x, check, sink); });
}

} // namespace batched

// Solves from the factors of small matrices, LU's or Cholesky's, with memory read once: the swaps, both substitutions
// and the verdict are one kernel. Cholesky's L is mirrored as it is loaded, and then serves as an LU without swaps.
#include "cuda/batched/factor_job.cuh"
#include "cuda/batched/sizes.cuh"

namespace batched {
namespace {

template <class T> struct FactoredJob {
    Lines<T> packed, b, x;
    Matrix<int32_t> pivots, findings; // either may have no data
    int n, rhs_count;
    int64_t count;
    bool transposed;
    verdict_sink sink;
};

template <class S> struct FactoredStorage {
    Tile<S> tile;
    RhsTile<S> rhs;
    int32_t pivots[S::SIZE][S::MEMBERS], findings[S::MEMBERS];
};

template <class S, class T = typename S::T>
__device__ void load_factors(const ThreadCoords<S> &coords, FactoredStorage<S> &shared, const FactoredJob<T> &job)
{
    const bool is_member = coords.subwarp < coords.members, leads = coords.warp == 0 && coords.lane == 0;
    if (job.n < S::SIZE)
        shared.tile.clear(coords);
    await_previous_kernel();
    if (job.pivots.data)
        shared.tile.load(coords, job.packed, job.n, job.n);
    else
        shared.tile.visit(coords, job.packed, job.n, job.n, 0, [&](T &inside, const T &outside, int row, int col) {
            if (row >= col)
                copy_async(&inside, &outside);
            if (row > col)
                copy_async(&inside + (row - col) * (Tile<S>::PITCH - 1), &outside);
        });
    shared.rhs.load(coords, job.b, job.n, min(job.rhs_count, RhsTile<S>::COLS));
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        if (const int row = coords.row(r); coords.warp == 0)
            shared.pivots[row][coords.subwarp] =
                job.pivots.data && is_member && row < job.n ? job.pivots.member(coords.member())(row) : row;
    if (leads)
        shared.findings[coords.subwarp] =
            job.findings.data && is_member ? *job.findings.member(coords.member()).data : int(FOUND_NOTHING);
    await_loads(coords);
}

template <class S, class T = typename S::T>
__device__ void inspect_factors(const ThreadCoords<S> &coords, FactoredStorage<S> &shared, int n)
{
    int32_t &finding = shared.findings[coords.subwarp];
    FiniteWatch<T> watch;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const int row = coords.row(r);
#pragma unroll 4
        for (int col = coords.warp; col < n; col += S::WARPS)
            watch.see(shared.tile(coords.subwarp, row, col));
        if (row < n)
            inspect_pivot(finding, shared.tile(coords.subwarp, row, row), row);
        if (row < n && unsigned(shared.pivots[row][coords.subwarp]) >= unsigned(n))
            atomicMin(&finding, int(FOUND_BAD_PIVOTS));
    }
    watch.report(finding, FOUND_NOT_FINITE);
    coords.sync();
}

// Follows each of this lane's rows back through the swaps, to the row of B that it stands for.
template <class S>
__device__ void trace_rows(const ThreadCoords<S> &coords, const FactoredStorage<S> &shared, int swaps,
                           int (&order)[S::ROWS])
{
    const bool is_valid = shared.findings[coords.subwarp] != FOUND_BAD_PIVOTS;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++)
        order[r] = coords.row(r);
#pragma unroll 4
    for (int step = swaps - 1; step >= 0; step--) {
        const int partner = is_valid ? shared.pivots[step][coords.subwarp] : step;
#pragma unroll
        for (int &row : order)
            row = row == step ? partner : row == partner ? step : row;
    }
}

// On Turing, the compiler would spill to make room for more blocks.
template <class S>
__global__ void __launch_bounds__(S::BLOCK, COMPILED_WITH(GPU_CP_ASYNC) ? 0 : 1)
    solve_from_factors(const FactoredJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    FactoredStorage<S> &shared = group_storage<FactoredStorage<S>>(coords, group_bytes);
    int32_t &finding = shared.findings[coords.subwarp];
    load_factors(coords, shared, job);
    if (!job.findings.data)
        inspect_factors(coords, shared, job.n);

    // With a conjugated triangle, it is the vector that is conjugated, before and after.
    const bool is_lu = job.pivots.data, solves = coords.warp < job.rhs_count;
    const bool lower_conjugated = job.packed.conjugated, upper_conjugated = lower_conjugated == is_lu;
    int order[S::ROWS];
    trace_rows(coords, shared, is_lu && solves ? job.n : 0, order);
    Divisors<S> of_lower, of_upper;
#pragma unroll
    for (int r = 0; r < S::ROWS; r++) {
        const int row = coords.row(r);
        const Divisor<T> one = divisor_unless_spoilt(from_real<T>(1), finding);
        const Divisor<T> pivot =
            row < job.n ? divisor_unless_spoilt(shared.tile(coords.subwarp, row, row), finding) : one;
        of_lower.of_row[r] = is_lu && !job.transposed ? one : pivot;
        of_upper.of_row[r] = job.transposed ? one : pivot;
    }
    FiniteWatch<T> watch;
    for_rhs_tiles(coords, shared.rhs, job.b, job.x, job.n, job.rhs_count, [&](int width) {
#pragma unroll 1
        for (int col = coords.warp; col < width; col += S::WARPS) {
            T x[1][S::ROWS];
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                const T entry = shared.rhs(coords.subwarp, job.transposed ? coords.row(r) : order[r], col);
                x[0][r] = coords.row(r) < job.n ? conjugate_if(job.b.conjugated != lower_conjugated, entry) : T{};
            }
            __syncwarp();
            substitute<Triangle::LOWER>(coords, shared.tile, job.n, of_lower, x);
#pragma unroll
            for (T &entry : x[0])
                entry = conjugate_if(!is_lu, entry);
            substitute<Triangle::UPPER>(coords, shared.tile, job.n, of_upper, x);
#pragma unroll
            for (int r = 0; r < S::ROWS; r++) {
                watch.see(x[0][r]);
                shared.rhs(coords.subwarp, job.transposed ? order[r] : coords.row(r), col) =
                    conjugate_if(upper_conjugated, x[0][r]);
            }
        }
    });
    watch.report(finding, FOUND_BAD_RESULT);
    coords.sync();
    if (coords.leads() && job.sink.first)
        deliver_report(job.sink, coords.member(), report_of(finding));
}

template <class S> cudaError_t launch_factored(const launch_target *target, const small_request &request)
{
    const view x = request.out;
    const FactoredJob<typename S::T> job{Tile<S>::lines_of(request.a),
                                         RhsTile<S>::lines_of(request.b),
                                         RhsTile<S>::lines_of(x),
                                         Matrix<int32_t>(request.pivots),
                                         Matrix<int32_t>(request.findings),
                                         int(x.rows),
                                         int(x.cols),
                                         x.count,
                                         (request.flags & CROUT_TRANSPOSE) != 0,
                                         request.sink};
    return launch_groups<S, solve_from_factors<S>>(target, x.count, sizeof(FactoredStorage<S>), job);
}

} // namespace
} // namespace batched

cudaError_t launch_small_solve_factored(const launch_target *target, const small_request *request)
{
    return for_type(request->a.type, [&](auto zero) {
        return batched::for_shape_of<decltype(zero)>(
            request->a, [&](auto shape) { return batched::launch_factored<decltype(shape)>(target, *request); });
    });
}

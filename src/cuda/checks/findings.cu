// Looks for zero pivots, NaN and Inf, and turns what was found into reports. Good data costs one read and no writes.
#include "cuda/checks/checks.h"
#include "cuda/elementwise/sweep.cuh"

namespace {

constexpr int ROWS_PER_THREAD = 8;

// `a` has been transposed if `turned`, which makes its lower triangle an upper one. Of new factors it is the
// diagonal alone, as a column.
template <class T>
__global__ void __launch_bounds__(256)
    inspect(Sweep<ROWS_PER_THREAD> sweep, Matrix<T> a, bool turned, inspection kind, Matrix<int> findings)
{
    const Place at = sweep.place();
    await_previous_kernel();
    if (!at.inside)
        return;
    a = a.member(at.member);
    const bool triangle = kind == INSPECT_LOWER || kind == INSPECT_UNIT_LOWER;
    const int64_t first = triangle && !turned ? at.col + (kind == INSPECT_UNIT_LOWER) : 0;
    const int64_t end = triangle && turned ? at.col + (kind == INSPECT_LOWER) : a.rows;
    T entries[ROWS_PER_THREAD];
#pragma unroll
    for (int i = 0; i < ROWS_PER_THREAD; i++)
        entries[i] = at.row(i) >= first && at.row(i) < end ? a(at.row(i), at.col) : from_real<T>(1);

    int found = FOUND_NOTHING;
#pragma unroll
    for (int i = 0; i < ROWS_PER_THREAD; i++) {
        if (kind == INSPECT_NEW_CHOLESKY)
            found = min(found, finding_of_root(real_part(entries[i]), at.row(i)));
        else if (!is_finite(entries[i]))
            found = kind == INSPECT_RESULT ? FOUND_BAD_RESULT : FOUND_NOT_FINITE;
        else if (kind != INSPECT_RESULT && (at.row(i) == at.col || kind == INSPECT_NEW_FACTORS) && entries[i] == T{})
            found = min(found, finding_at(FINDING_ZERO_PIVOT, at.row(i)));
    }
    // Reading first spares a matrix of NaN millions of atomics on one word.
    if (int *finding = findings.member(at.member).data; found != FOUND_NOTHING && found < *finding)
        atomicMin(finding, found);
}

// A thread takes a member's report. Its whole warp spoils every `slices`-th column of the result.
template <class T>
__global__ void __launch_bounds__(256) conclude(Matrix<int> findings, Matrix<T> result, int slices, verdict_sink sink)
{
    const int64_t warp = (int64_t(blockIdx.x) * blockDim.x + threadIdx.x) / WARP, first = warp / slices * WARP;
    const int slice = int(warp % slices), lane = threadIdx.x % WARP;
    await_previous_kernel();
    const bool inside = first + lane < findings.count;
    const int finding = inside ? *findings.member(first + lane).data : int(FOUND_NOTHING);
    if (slice == 0 && inside)
        deliver_report(sink, first + lane, report_of(finding));
    for (unsigned spoilt = __ballot_sync(ALL_LANES, spoils_result(finding)); spoilt; spoilt &= spoilt - 1)
        for (int64_t col = slice; col < result.cols; col += slices)
            for (int64_t row = lane; row < result.rows; row += WARP)
                result.member(first + __ffs(spoilt) - 1)(row, col) = not_a_number<T>();
}

} // namespace

extern "C" cudaError_t launch_inspect(const launch_target *target, view a, inspection kind, view findings)
{
    if (kind == INSPECT_NEW_FACTORS && a.cols > a.rows)
        kind = INSPECT_FACTORS;
    else if (kind == INSPECT_NEW_FACTORS || kind == INSPECT_NEW_CHOLESKY)
        a = diagonal(a);
    const bool turned = runs_along_rows(a);
    a = turned ? transposed(a) : a;
    const Sweep<ROWS_PER_THREAD> sweep(a.rows, a.cols, a.count);
    return for_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<inspect<T>>(target, sweep.grid(), sweep, Matrix<T>(a), turned, kind, Matrix<int>(findings));
    });
}

extern "C" cudaError_t launch_conclude(const launch_target *target, view findings, view result, verdict_sink sink)
{
    result = runs_along_rows(result) ? transposed(result) : result;
    const int64_t groups = divide_up(findings.count, WARP);
    const int slices = int(larger(1, smaller(result.cols, 2048 / groups)));
    return for_type(result.type, [&](auto zero) {
        using T = decltype(zero);
        return launch<conclude<T>>(target, {divide_up(groups * slices, 256 / WARP), 256}, Matrix<int>(findings),
                                   Matrix<T>(result), slices, sink);
    });
}

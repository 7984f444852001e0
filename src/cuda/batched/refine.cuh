// Iterative refinement inside the checked kernel, by checking/device/refinement_rules.h. Each warp takes a column.
#pragma once

#include "cuda/batched/checked_storage.cuh"

namespace batched {

// One right-hand side for each subwarp, and its refinement. Rows of b and of residuals are in the order of the factors.
template <class S> struct Column {
    using T = typename S::T;
    using R = Real<T>;
    using W = Wide<T>;
    static constexpr int TYPE = TYPE_OF<T>, ROWS = S::ROWS;

    const ThreadCoords<S> &coords;
    CheckedStorage<S> &shared;
    const FactorJob<T> &job;
    const int col;
    int source[ROWS], lift = 0;
    T b[ROWS], x[ROWS];

    __device__ Column(const ThreadCoords<S> &coords, CheckedStorage<S> &shared, const FactorJob<T> &job, int col,
                      bool is_probe)
        : coords(coords), shared(shared), job(job), col(col)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            source[r] = shared.plain.order[coords.row(r)][coords.subwarp];
            b[r] = coords.row(r) < job.rows ? conjugate_if(job.b.conjugated, shared.rhs(coords.subwarp, source[r], col))
                                            : T{};
        }
        if (is_probe) {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                b[r] = from_real<T>(coords.row(r) < job.rows ? probe_entry(source[r]) : 0);
            return;
        }
        const bool is_small = largest_of(b) < R(fast_ldexp(2, -safe_exponent(TYPE)));
        if (__any_sync(ALL_LANES, is_small || shared.scales.scaled[coords.subwarp]))
            scale();
    }

    __device__ void scale()
    {
        int exponent = NO_EXPONENT;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (!(b[r] == T{}))
                exponent = max(exponent, entry_exponent(b[r]) + shared.scales.of_row[source[r]][coords.subwarp]);
        lift = rhs_scale(TYPE, subwarp_signed_max<S::LANES>(exponent));
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            b[r] = entry_ldexp(b[r], shared.scales.of_row[source[r]][coords.subwarp] + lift);
    }

    __device__ static R largest_of(const T (&vector)[ROWS])
    {
        R sizes[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            sizes[r] = pivot_size(vector[r]);
        return subwarp_largest<S>(sizes);
    }

    // error_ratio, in the column's own precision.
    __device__ static R ratio(R error, R size)
    {
        constexpr R LARGEST = sizeof(R) == 4 ? FLT_MAX : DBL_MAX;
        return Divisor<R>::of(error == 0 ? 1 : fmin(size, LARGEST)).divide(error);
    }

    // Calls take(which of the lane's rows, entry, entry of x) along the rows of the scaled matrix.
    template <class Take> __device__ void along_original(Take take) const
    {
        const auto take_column = [&](int k, auto entry) {
            const T known = shared.rhs(coords.subwarp, k, col);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                take(r, conjugate_if(job.a.conjugated, entry(r)), known);
        };
        if constexpr (KEEPS_ORIGINAL<S>) {
            in_groups<S>(job.rows, [&](int k) {
                take_column(k, [&](int r) { return shared.original(coords.subwarp, source[r], k); });
            });
        } else {
            static_assert(S::MEMBERS == 1);
            // Padding rows repeat the first, and count for nothing.
            const char *rows[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                rows[r] = job.a.row(coords.member(), source[r] < job.rows ? source[r] : 0);
            const int step = job.a.col_stride();
            const auto stored = [&](int r, int k) { return *reinterpret_cast<const T *>(rows[r] + int64_t(k) * step); };
            constexpr int AT_ONCE = 128 / ROWS / sizeof(T);
            int k = 0;
            for (; k + AT_ONCE <= job.rows && !shared.scales.scaled[0]; k += AT_ONCE) {
                T entries[AT_ONCE][ROWS];
#pragma unroll
                for (int e = 0; e < AT_ONCE * ROWS; e++)
                    entries[e / ROWS][e % ROWS] = stored(e % ROWS, k + e / ROWS);
#pragma unroll
                for (int j = 0; j < AT_ONCE; j++)
                    take_column(k + j, [&](int r) { return entries[j][r]; });
            }
#pragma unroll 1
            for (; k < job.rows; k++)
                take_column(k, [&](int r) {
                    return entry_ldexp(stored(r, k), shared.scales.of_row[source[r]][0] + shared.scales.of_col[k][0]);
                });
        }
    }

    __device__ void find_residual(T (&residual)[ROWS], R &backward, R &normwise)
    {
        W sums[ROWS];
        R sizes[ROWS], ratios[ROWS];
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            shared.rhs(coords.subwarp, coords.row(r), col) = x[r];
            sums[r] = widened(b[r]);
            sizes[r] = pivot_size(b[r]);
        }
        __syncwarp();
        along_original([&](int r, T entry, T known) {
            sums[r] = multiply_add(-widened(entry), widened(known), sums[r]);
            sizes[r] = fma(pivot_size(entry), pivot_size(known), sizes[r]);
        });
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const bool padding = !KEEPS_ORIGINAL<S> && coords.row(r) >= job.rows;
            residual[r] = padding ? T{} : from_scalar<T>(to_scalar(sums[r]));
            sizes[r] = padding ? 0 : sizes[r];
            ratios[r] = ratio(pivot_size(residual[r]), sizes[r]);
        }
        backward = subwarp_largest<S>(ratios);
        normwise = ratio(largest_of(residual), subwarp_largest<S>(sizes));
    }

    // A subwarp that has finished keeps its x while the others go on.
    __device__ refinement solve(const Divisors<S> &divisors, bool active)
    {
        refinement state = start_refinement();
        T step[1][ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            step[0][r] = b[r], x[r] = T{};
        bool first = true;
#pragma unroll 1
        do {
            solve_factored(coords, shared.plain.tile, job.rows, divisors, step);
            const R largest_step = largest_of(step[0]), largest_x = largest_of(x);
            if (active && !first)
                note_correction(&state, largest_step, largest_x);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                x[r] = active ? x[r] + step[0][r] : x[r];
            // The residual that follows such a correction is only of use to a report.
            const bool last = is_last_correction(&state, TYPE);
            if (!job.sink.reports && !__any_sync(ALL_LANES, active && !last))
                break;
            R backward, normwise;
            find_residual(step[0], backward, normwise);
            active = active && wants_correction(&state, TYPE, max_corrections(TYPE), backward, normwise) && !last;
            first = false;
        } while (__any_sync(ALL_LANES, active));
        return state;
    }

    __device__ unscaling find_unscaling() const
    {
        int top = NO_EXPONENT;
        double largest_of_y = 0, largest_of_x = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            top = coords.row(r) < job.rows ? max(top, int(shared.scales.of_col[coords.row(r)][coords.subwarp])) : top;
        top = subwarp_signed_max<S::LANES>(top);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const double size = pivot_size(x[r]);
            largest_of_y = worse(largest_of_y, size);
            largest_of_x =
                worse(largest_of_x, fast_ldexp(size, shared.scales.of_col[coords.row(r)][coords.subwarp] - top));
        }
        return unscaling_of(TYPE, subwarp_worst<S::LANES>(largest_of_y), subwarp_worst<S::LANES>(largest_of_x),
                            top - lift);
    }

    // Puts the caller's x into the tile.
    __device__ unscaling scale_back(FiniteWatch<T> &watch)
    {
        unscaling back = no_unscaling();
        __syncwarp();
        if (__any_sync(ALL_LANES, lift != 0 || shared.scales.scaled[coords.subwarp])) {
            if (job.sink.reports)
                back = find_unscaling();
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                x[r] = entry_ldexp(x[r], shared.scales.of_col[coords.row(r)][coords.subwarp] - lift);
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            shared.rhs(coords.subwarp, coords.row(r), col) = x[r];
            watch.see(x[r]);
        }
        return back;
    }
};

// Solves for one column in this warp, and adds what came of it to `quality`. The whole group calls it.
template <class S>
__device__ inline void refine_column(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                     const FactorJob<typename S::T> &job, const Divisors<S> &divisors, int col,
                                     bool has_column, bool is_probe, bool wanted, solution_quality &quality,
                                     FiniteWatch<typename S::T> &watch)
{
    constexpr int TYPE = TYPE_OF<typename S::T>;
    refinement state = start_refinement();
    unscaling back = no_unscaling();
    if (has_column) {
        Column<S> column(coords, shared, job, col, is_probe);
        state = column.solve(divisors, wanted);
        if (!is_probe)
            back = column.scale_back(watch);
    }
    coords.sync(); // the last warp has made the estimate meanwhile
    if (has_column && is_probe && wanted)
        include_probe(&quality, &state, TYPE);
    if (has_column && !is_probe)
        include_residuals(&quality, &state, TYPE);
    if (has_column && !is_probe && job.sink.reports)
        quality.forward = worse(quality.forward, forward_error(&state, TYPE, shared.rconds[coords.subwarp], back));
}

// Takes the columns of B through the tile, as for_rhs_tiles does, and then the probe. One loop serves both, so that
// the code of a column is compiled once. The first warp gets the quality of them all.
template <class S>
__device__ inline solution_quality refine_rhs(const ThreadCoords<S> &place, CheckedStorage<S> &shared,
                                              const FactorJob<typename S::T> &job, const Divisors<S> &divisors)
{
    constexpr int COLS = RhsTile<S>::COLS;
    FiniteWatch<typename S::T> watch;
    solution_quality quality = {};
#pragma unroll 1
    for (int first = 0;; first += COLS) {
        const ThreadCoords<S> coords = place.renewed();
        const bool is_probe = first >= job.rhs_count;
        const int width = is_probe ? 1 : min(job.rhs_count - first, COLS);
        bool wanted = coords.subwarp < coords.members;
        if (is_probe) {
            wanted = wanted && !spoils_result(shared.plain.findings[coords.subwarp]) &&
                     needs_probe(TYPE_OF<typename S::T>, shared.rconds[coords.subwarp], growth_of(coords, shared));
            if (!coords.any_member(wanted))
                break;
        } else if (first > 0) {
            shared.rhs.load(coords, job.b, job.rows, width, first);
            await_loads(coords);
        }
#pragma unroll 1
        for (int col = coords.warp; col - coords.warp < width; col += S::WARPS)
            refine_column(coords, shared, job, divisors, col, col < width, is_probe, wanted, quality, watch);
        if (is_probe)
            break;
        shared.rhs.store(place.renewed(), job.out, job.rows, width, first);
        coords.sync();
    }
    if constexpr (S::WARPS > 1)
        shared.qualities[place.warp][place.subwarp] = quality;
    place.sync();
    watch.report(shared.plain.findings[place.subwarp], FOUND_BAD_RESULT);
#pragma unroll 1
    for (int warp = 1; warp < S::WARPS; warp++) {
        const solution_quality &other = shared.qualities[warp][place.subwarp];
        quality.backward = worse(quality.backward, other.backward);
        quality.normwise = worse(quality.normwise, other.normwise);
        quality.forward = worse(quality.forward, other.forward);
        quality.steps = max(quality.steps, other.steps);
        quality.stalled |= other.stalled;
    }
    place.sync();
    return quality;
}

} // namespace batched

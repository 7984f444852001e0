// Solutions and determinants of small matrices with checking on: scaled, with a condition estimate, and for a solution
// refined. All of it happens in one kernel.
#pragma once

#include "cuda/batched/condition.cuh"
#include "cuda/batched/factor_job.cuh"

#include <algorithm>

namespace batched {
namespace {

constexpr double CLEAR_MARGIN = 0x1p-20;

// Residuals read a large matrix from global memory again, since a copy would leave too few warp groups resident.
template <class S> constexpr bool KEEPS_ORIGINAL = sizeof(Tile<S>) <= 48 << 10;

// Only a solve is given memory from `rhs` on.
template <class S> struct CheckedStorage {
    SharedStorage<S> plain;
    ScaleExponents<S> scales;
    double rconds[S::MEMBERS];
    RhsTile<S> rhs;
    solution_quality qualities[S::WARPS][S::MEMBERS];
    Tile<S> original;
};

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

    __device__ Column(const ThreadCoords<S> &coords, CheckedStorage<S> &shared, const FactorJob<T> &job, int col)
        : coords(coords), shared(shared), job(job), col(col)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            source[r] = shared.plain.order[coords.row(r)][coords.subwarp];
            b[r] = coords.row(r) < job.rows ? conjugate_if(job.b.conjugated, shared.rhs(coords.subwarp, source[r], col))
                                            : T{};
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

    __device__ static R ratio(R error, R size)
    {
        return Divisor<R>::of(error == 0 ? 1 : size).divide(error);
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
    __device__ refinement solve(const Divisors<S> &divisors)
    {
        refinement state = start_refinement();
        T step[1][ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            step[0][r] = b[r], x[r] = T{};
        bool active = coords.subwarp < coords.members, first = true;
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

    __device__ void scale_back(FiniteWatch<T> &watch)
    {
        __syncwarp();
        if (lift != 0 || shared.scales.scaled[coords.subwarp]) {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                x[r] = entry_ldexp(x[r], shared.scales.of_col[coords.row(r)][coords.subwarp] - lift);
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            shared.rhs(coords.subwarp, coords.row(r), col) = x[r];
            watch.see(x[r]);
        }
    }
};

template <class S>
__device__ solution_quality refine_rhs(const ThreadCoords<S> &coords, CheckedStorage<S> &shared,
                                       const FactorJob<typename S::T> &job, const Divisors<S> &divisors)
{
    using T = typename S::T;
    FiniteWatch<T> watch;
    solution_quality quality = {};
    for_rhs_tiles(coords, shared.rhs, job.b, job.out, job.rows, job.rhs_count, [&](int width) {
#pragma unroll 1
        for (int first = 0; first < width; first += S::WARPS) {
            refinement state = start_refinement();
            const bool has_column = first + coords.warp < width;
            if (has_column) {
                Column<S> column(coords, shared, job, first + coords.warp);
                state = column.solve(divisors);
                column.scale_back(watch);
            }
            coords.sync(); // the last warp has made the estimate meanwhile
            if (has_column)
                include_residuals(&quality, &state, TYPE_OF<T>);
            if (has_column && job.sink.reports)
                quality.forward =
                    worse(quality.forward, forward_error(&state, TYPE_OF<T>, shared.rconds[coords.subwarp]));
        }
    });
    watch.report(shared.plain.findings[coords.subwarp], FOUND_BAD_RESULT);
    if constexpr (S::WARPS > 1)
        shared.qualities[coords.warp][coords.subwarp] = quality;
    coords.sync();
#pragma unroll 1
    for (int warp = 1; warp < S::WARPS; warp++) {
        const solution_quality &other = shared.qualities[warp][coords.subwarp];
        quality = {worse(quality.backward, other.backward), worse(quality.normwise, other.normwise),
                   worse(quality.forward, other.forward), max(quality.steps, other.steps),
                   quality.stalled | other.stalled};
    }
    return quality;
}

// Of a multiprocessor: as many as leave each thread the registers that it needs.
template <class S> constexpr int MAX_THREADS = S::LANES == 1 && sizeof(typename S::T) == 4 ? 768 : 512;

template <class S>
__global__ void __launch_bounds__(S::BLOCK, std::min(S::RESIDENT_BLOCKS, MAX_THREADS<S> / S::BLOCK))
    checked(const FactorJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    CheckedStorage<S> &shared = group_storage<CheckedStorage<S>>(coords, group_bytes);
    Tile<S> &tile = shared.plain.tile;
    const int n = job.rows;
    const bool solving = job.goal == SMALL_SOLUTION, estimates = coords.warp == S::WARPS - 1;
    load_job(coords, tile, shared.rhs, job);
    const double norm = estimates ? scale_tile(coords, tile, shared.scales, n) : 0;
    coords.sync();
    if (solving && KEEPS_ORIGINAL<S>)
        shared.original.copy_from(coords, tile);
    Elimination<S, Method::LU>(coords, shared.plain, n, n, job.a.conjugated).write_factors();
    coords.sync();

    const int32_t &finding = shared.plain.findings[coords.subwarp];
    const Divisors<S> divisors = pivot_divisors(coords, shared.plain);
    // Without reports only the verdict is wanted. One that is clear by a wide margin needs half of the estimate, and
    // that of a single-precision solve needs none unless refinement stalls.
    const double harmless =
        job.sink.reports ? 0 : CLEAR_MARGIN / unit_roundoff(TYPE_OF<T>) * reciprocal_of_normal(norm);
    bool postponed = solving && !job.sink.reports && sizeof(Real<T>) == 4 && S::WARPS == 1;
    solution_quality quality = {};
#pragma unroll 1
    for (bool refined = !solving;; refined = true) {
        if (estimates)
            shared.rconds[coords.subwarp] =
                postponed ? 1 : reciprocal_condition(norm, estimate_inverse_norm(coords, tile, n, divisors, harmless));
        if (refined)
            break;
        quality = refine_rhs(coords, shared, job, divisors);
        if (!postponed || !__any_sync(ALL_LANES, quality.stalled && coords.subwarp < coords.members))
            break;
        postponed = false;
    }
    const bool scaled = shared.scales.scaled[coords.subwarp];
    crout_report report;
    if (solving) {
        report = solution_report(TYPE_OF<T>, finding, scaled, shared.rconds[coords.subwarp], quality);
    } else {
        int exponent = 0;
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            exponent -= shared.scales.of_row[coords.row(r)][coords.subwarp] +
                        shared.scales.of_col[coords.row(r)][coords.subwarp];
        conclude_determinant(coords, shared.plain, n, exponent, job.determinants);
        coords.sync();
        report = condition_report(TYPE_OF<T>, finding, scaled, shared.rconds[coords.subwarp]);
    }
    if (coords.leads())
        deliver_report(job.sink, coords.member(), report);
}

template <class S> cudaError_t launch_checked(const launch_target *target, const small_request &request)
{
    const size_t solving = KEEPS_ORIGINAL<S> ? sizeof(CheckedStorage<S>) : offsetof(CheckedStorage<S>, original);
    const size_t bytes = request.goal == SMALL_SOLUTION ? solving : offsetof(CheckedStorage<S>, rhs);
    return launch_groups<S, checked<S>>(target, request.a.count, bytes, factor_job<S>(request));
}

} // namespace
} // namespace batched

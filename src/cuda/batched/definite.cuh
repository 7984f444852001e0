// Cholesky's factors of small matrices, and the solutions, inverses and determinants that follow from them, with only
// the lower triangle read, once. Without a search for pivots a column is a few shuffles, and a lane keeps only the
// part of its rows that can lie in the triangle. So one warp holds larger matrices than in LU, and up to 32
// rows memory is the limit.
#pragma once

#include "cuda/batched/factor_job.cuh"
#include "cuda/batched/instances.cuh"
#include "cuda/batched/sizes.cuh"

namespace batched {
namespace {

// A long column reaches the other lanes through shared memory, which gives several entries for the price of a shuffle.
// Two copies take turns, so that a column needs only one barrier.
template <class S> struct ColumnRelay {
    static constexpr bool USED = S::WARPS > 1;
    using Entries = Pack<typename S::T>;
    Entries turns[USED ? 2 : 1][USED ? S::MEMBERS : 1][USED ? S::SIZE / Entries::SIZE : 1];
};

// Only a solve is given memory for `rhs`.
template <class S> struct DefiniteStorage {
    Tile<S> tile;
    ColumnRelay<S> relay;
    RhsTile<S> rhs;
};

template <class S> class SmallCholesky {
    using T = typename S::T;
    using R = Real<T>;

    const ThreadCoords<S> &coords;
    Tile<S> &tile;
    ColumnRelay<S> &relay;
    const int n;
    R pivots[S::ROWS], inverses[S::ROWS]; // for this lane's rows; the second are those of the pivots' roots

    // How many columns of a lane's row r can lie in the triangle.
    __device__ static constexpr int length(int r) { return (r + 1) * S::LANES; }

    template <class V> __device__ static V from_owner(V value, int row)
    {
        return S::LANES > 1 ? from_lane(value, row % S::LANES, S::LANES) : value;
    }

    __device__ T &entry(int row, int col) const { return tile(coords.subwarp, row, col); }

    // The tiniest matrices can afford a correction, which keeps exact what has an exact factor.
    __device__ static T divided(T x, const PivotRoot<R> &by)
    {
        const T guess = x * by.inverse;
        if constexpr (S::SIZE > 4)
            return guess;
        else if constexpr (IS_COMPLEX<T>)
            return {fma(fma(-guess.re, by.root, x.re), by.inverse, guess.re),
                    fma(fma(-guess.im, by.root, x.im), by.inverse, guess.im)};
        else
            return fma(fma(-guess, by.root, x), by.inverse, guess);
    }

    // The column is a template argument, since loops whose bounds come from another's may stay rolled.
    template <int COL> __device__ void eliminate(T (&x)[S::ROWS][S::SIZE])
    {
        constexpr int OWN = COL / S::LANES;
        const R pivot = from_owner(real_part(x[OWN][COL]), COL);
        const PivotRoot<R> root(pivot);
#pragma unroll
        for (int r = OWN; r < S::ROWS; r++)
            x[r][COL] = divided(x[r][COL], root);
        Pack<T> relayed, *const column = relay.turns[COL % 2 * relay.USED][coords.subwarp * relay.USED];
        if constexpr (ColumnRelay<S>::USED) {
#pragma unroll
            for (int r = OWN; r < S::ROWS; r++)
                reinterpret_cast<T *>(column)[coords.row(r)] = x[r][COL];
            __syncwarp();
        }
#pragma unroll
        for (int later = COL + 1; later < S::SIZE; later++) {
            if (relay.USED && (later == COL + 1 || later % relayed.SIZE == 0))
                relayed = column[later / relayed.SIZE];
            const T factor = -conjugate_if(true, relay.USED ? relayed.entries[later % relayed.SIZE]
                                                            : from_owner(x[later / S::LANES][COL], later));
#pragma unroll
            for (int r = OWN; r < S::ROWS; r++)
                if (later < length(r))
                    x[r][later] = multiply_add(x[r][COL], factor, x[r][later]);
        }
        if (coords.row(OWN) == COL) {
            x[OWN][COL] = from_real<T>(root.root);
            pivots[OWN] = pivot;
            inverses[OWN] = root.inverse;
        }
        if constexpr (COL + 1 < S::SIZE)
            if ((COL + 1) % S::PANEL != 0 || COL + 1 < n)
                eliminate<COL + 1>(x);
    }

  public:
    int32_t finding = FOUND_NOTHING; // the same in all of a subwarp's lanes

    // Leaves L in the tile, with zeros around it. What was around A reaches no entry of L.
    __device__ SmallCholesky(const ThreadCoords<S> &coords, DefiniteStorage<S> &shared, int n, bool conjugated)
        : coords(coords), tile(shared.tile), relay(shared.relay), n(n)
    {
        T x[S::ROWS][S::SIZE];
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            pivots[r] = inverses[r] = 1;
#pragma unroll
            for (int col = 0; col < S::SIZE; col++)
                if (col < length(r))
                    x[r][col] = conjugate_if(conjugated, entry(coords.row(r), col));
        }
        eliminate<0>(x);
#pragma unroll
        for (int r = 0; r < S::ROWS; r++) {
            const int last = coords.row(r) < n ? coords.row(r) : -1;
            if (last < 0)
                pivots[r] = inverses[r] = 1;
            if (!(pivots[r] > 0 && isfinite(pivots[r])))
                finding = min(finding, finding_of_root(pivots[r], coords.row(r)));
#pragma unroll
            for (int col = 0; col < S::SIZE; col++)
                entry(coords.row(r), col) = col < length(r) && col <= last ? x[r][col] : T{};
        }
        finding = int32_t(subwarp_min<S::LANES>(finding));
        __syncwarp();
    }

    // For substitute().
    __device__ T divide(T x, int /* vector */, int r) const
    {
        return x * inverses[r];
    }

    __device__ void spoil_tile_if_bad() const
    {
        if (spoils_result(finding))
#pragma unroll 1
            for (int e = 0; e < S::ROWS * S::SIZE; e++)
                entry(coords.row(e % S::ROWS), e / S::ROWS) = not_a_number<T>();
    }

    __device__ void note(const FiniteWatch<T> &watch)
    {
        finding = int32_t(subwarp_min<S::LANES>(watch.sum != 0 ? min(finding, int32_t(FOUND_BAD_RESULT)) : finding));
    }

    // L^H X = Y is L^T conj(X) = conj(Y).
    __device__ void solve(RhsTile<S> &rhs, const FactorJob<T> &job)
    {
        FiniteWatch<T> watch;
        for_rhs_tiles(coords, rhs, job.b, job.out, n, job.rhs_count, [&](int width) {
#pragma unroll 1
            for (int col = 0; col < width; col++) {
                T x[1][S::ROWS];
#pragma unroll
                for (int r = 0; r < S::ROWS; r++)
                    x[0][r] = coords.row(r) < n
                                  ? conjugate_if(job.b.conjugated, rhs(coords.subwarp, coords.row(r), col))
                                  : T{};
                substitute<Triangle::LOWER>(coords, tile, n, *this, x);
#pragma unroll
                for (int r = 0; r < S::ROWS; r++)
                    x[0][r] = coords.row(r) < n ? conjugate_if(true, x[0][r]) : T{};
                substitute<Triangle::UPPER, true>(coords, tile, n, *this, x);
#pragma unroll
                for (int r = 0; r < S::ROWS; r++) {
                    watch.see(x[0][r]);
                    rhs(coords.subwarp, coords.row(r), col) =
                        spoils_result(finding) ? not_a_number<T>() : conjugate_if(true, x[0][r]);
                }
            }
        });
        note(watch);
    }

    // Each lane solves for the columns that have its rows' numbers, from the diagonal down, and mirrors them.
    __device__ void invert()
    {
        T x[S::ROWS][S::SIZE];
#pragma unroll
        for (int i = 0; i < S::SIZE; i++) {
            const R inverse = from_owner(inverses[i / S::LANES], i);
#pragma unroll
            for (int r = 0; r <= i / S::LANES; r++) {
                T sum = from_real<T>(coords.row(r) == i);
#pragma unroll
                for (int k = r * S::LANES; k < i; k++)
                    sum = multiply_add(-entry(i, k), x[r][k], sum);
                x[r][i] = sum * inverse;
            }
        }
        __syncwarp(); // Otherwise the compiler keeps all of L in registers for the second pass.
#pragma unroll
        for (int i = S::SIZE - 1; i >= 0; i--) {
            const R inverse = from_owner(inverses[i / S::LANES], i);
#pragma unroll
            for (int r = 0; r <= i / S::LANES; r++) {
#pragma unroll
                for (int k = S::SIZE - 1; k > i; k--)
                    x[r][i] = multiply_add(-conjugate_if(true, entry(k, i)), x[r][k], x[r][i]);
                x[r][i] = x[r][i] * inverse;
            }
        }
        __syncwarp();
        FiniteWatch<T> watch;
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
#pragma unroll
            for (int i = r * S::LANES; i < S::SIZE; i++)
                if (const int col = coords.row(r); i >= col) {
                    watch.see(x[r][i]);
                    entry(i, col) = x[r][i];
                    entry(col, i) = i == col ? from_real<T>(real_part(x[r][i])) : conjugate_if(true, x[r][i]);
                }
        note(watch);
        __syncwarp();
    }

    __device__ void deliver_determinant(const determinant_sink &sink) const
    {
        deliver_product(
            coords, [&](int r) { return spoils_determinant(finding) ? NAN : double(pivots[r]); }, 0, sink);
    }
};

// The inverse has a kernel of its own, since it needs more registers.
template <class S, bool INVERTS>
__global__ void __launch_bounds__(S::BLOCK, S::RESIDENT_BLOCKS)
    factor_definite(const FactorJob<typename S::T> job, int group_bytes)
{
    using T = typename S::T;
    const ThreadCoords<S> coords(job.count);
    DefiniteStorage<S> &shared = group_storage<DefiniteStorage<S>>(coords, group_bytes);
    const int n = job.rows;
    await_previous_kernel();
    shared.tile.move(coords, job.a, n, n, 0, [](T &inside, const T &outside, int row, int col) {
        if (row >= col)
            copy_async(&inside, &outside);
    });
    if (!INVERTS && job.goal == SMALL_SOLUTION)
        shared.rhs.load(coords, job.b, n, min(job.rhs_count, RhsTile<S>::COLS));
    await_loads(coords);
    SmallCholesky<S> done(coords, shared, n, job.a.conjugated);

    if (INVERTS || job.goal == SMALL_FACTORS) {
        if constexpr (INVERTS)
            done.invert();
        if (job.sink.first)
            done.spoil_tile_if_bad();
        shared.tile.store(coords, job.out, n, n);
    } else if (job.goal == SMALL_SOLUTION) {
        done.solve(shared.rhs, job);
    } else {
        done.deliver_determinant(job.determinants);
    }
    if (coords.leads() && job.sink.first)
        deliver_report(job.sink, coords.member(), report_of(done.finding));
}

} // namespace

template <class T> cudaError_t launch_definite_as(const launch_target *target, const small_request &request)
{
    return for_first_shape(definite_shapes_for<T>(), request.a.rows, [&](auto shape) {
        using S = decltype(shape);
        const size_t bytes = sizeof(DefiniteStorage<S>) - (request.goal == SMALL_SOLUTION ? 0 : sizeof(RhsTile<S>));
        const FactorJob<T> job = factor_job<S>(request);
        return request.goal == SMALL_INVERSE
                   ? launch_groups<S, factor_definite<S, true>>(target, request.a.count, bytes, job)
                   : launch_groups<S, factor_definite<S, false>>(target, request.a.count, bytes, job);
    });
}

} // namespace batched

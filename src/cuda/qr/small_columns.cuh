// Householder QR of a small matrix in registers. The subwarp that holds a column makes its reflector, and passes it to
// the others through shared memory. Products with it are then summed within each subwarp, so a column takes one
// barrier. The code for each slot is apart, and leaves out the rows and columns that are finished by then.
#pragma once

#include "cuda/qr/small_shapes.cuh"

namespace qr {

template <class S> class SmallColumns {
    using T = typename S::T;
    using R = Real<T>;
    static constexpr int PACK = Pack<T>::SIZE, PACKS = S::ROWS / PACK;

  public:
    // A reflector is published while the one before it may still be read.
    struct Published {
        Pack<T> v[PACKS][S::LANES];
        T tau;
    };

    const int thread = threadIdx.x % S::THREADS, lane = thread % S::LANES, subwarp = thread / S::LANES;
    T x[S::SLOTS][S::ROWS];

    __device__ int row(int r) const { return r * S::LANES + lane; }
    __device__ int col(int slot) const { return slot * S::SUBWARPS + subwarp; }

    __device__ static void sync()
    {
        if constexpr (S::THREADS > WARP)
            __syncthreads();
        else
            __syncwarp();
    }

    // The norm of a slot's rows from `first` up to `end`, times the power of two that is put into `scale`.
    __device__ R scaled_norm(int slot, int first, int end, R &scale) const
    {
        R largest = 0, squares = 0;
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            largest = row(r) >= first && row(r) < end ? fmax(largest, larger_part(x[slot][r])) : largest;
        scale = normalising_scale(subwarp_largest<S::LANES>(largest));
#pragma unroll
        for (int r = 0; r < S::ROWS; r++)
            squares = row(r) >= first && row(r) < end ? plus_squared(squares, x[slot][r] * scale) : squares;
        return sqrt(subwarp_sum<S::LANES>(squares));
    }

    // Factors the first `steps` columns, and gives each tau to keep_tau(column, tau) in one thread.
    template <int SLOT = 0, class KeepTau>
    __device__ void factor(Published (&published)[2], int steps, KeepTau keep_tau)
    {
#pragma unroll 1
        for (int owner = 0, j = SLOT * S::SUBWARPS; owner < S::SUBWARPS && j < steps; owner++, j++) {
            if (S::THREADS <= WARP || owner * S::LANES / WARP == thread / WARP)
                make_reflector<SLOT>(j, subwarp == owner, published[j % 2], keep_tau);
            sync();
            reflect<SLOT>(published[j % 2], subwarp > owner);
        }
        if constexpr (SLOT + 1 < S::SLOTS && (SLOT + 1) * S::SUBWARPS < S::HEIGHT)
            factor<SLOT + 1>(published, steps, keep_tau);
    }

  private:
    // While a slot is worked on, the diagonal passes through a lane's rows from the first of these to the second.
    template <int SLOT> static constexpr int FIRST_ROW = SLOT *S::SUBWARPS / S::LANES;
    template <int SLOT> static constexpr int LAST_ROW = ((SLOT + 1) * S::SUBWARPS - 1) / S::LANES;

    template <int SLOT> __device__ bool is_below(int r, int j) const
    {
        return r > LAST_ROW<SLOT> || row(r) > j;
    }
    template <int SLOT> __device__ bool is_diagonal(int r, int j) const
    {
        return r <= LAST_ROW<SLOT> && row(r) == j;
    }

    template <int SLOT> __device__ R sum_tail(int j, T &alpha) const
    {
        R squares[2] = {};
        alpha = {};
#pragma unroll
        for (int r = FIRST_ROW<SLOT>; r < S::ROWS; r++) {
            squares[r % 2] = plus_squared(squares[r % 2], is_below<SLOT>(r, j) ? x[SLOT][r] : T{});
            alpha = is_diagonal<SLOT>(r, j) ? x[SLOT][r] : alpha;
        }
        if constexpr (S::LANES > 1)
            alpha = from_lane(alpha, j % S::LANES, S::LANES);
        return subwarp_sum<S::LANES>(squares[0] + squares[1]);
    }

    // Brings the column near 1 from the diagonal down, if that is `wanted`, and returns the factor that undoes it.
    template <int SLOT> __device__ R normalise(int j, bool wanted)
    {
        R largest = 0;
#pragma unroll
        for (int r = FIRST_ROW<SLOT>; r < S::ROWS; r++)
            largest = is_below<SLOT>(r, j - 1) ? fmax(largest, larger_part(x[SLOT][r])) : largest;
        largest = subwarp_largest<S::LANES>(largest);
        const R scale = wanted ? normalising_scale(largest) : 1;
#pragma unroll
        for (int r = FIRST_ROW<SLOT>; r < S::ROWS; r++)
            x[SLOT][r] = x[SLOT][r] * (is_below<SLOT>(r, j - 1) ? scale : 1);
        return 1 / scale;
    }

    // A whole warp goes through this, but only the subwarps that own a column j keep anything.
    template <int SLOT, class KeepTau>
    __device__ void make_reflector(int j, bool owns, Published &out, KeepTau keep_tau)
    {
        T alpha;
        R tail = sum_tail<SLOT>(j, alpha), unscale = 1;
        const bool needs_scaling = owns && is_unsafe<T>(plus_squared(tail, alpha));
        if (__any_sync(ALL_LANES, needs_scaling)) {
            unscale = normalise<SLOT>(j, needs_scaling);
            tail = sum_tail<SLOT>(j, alpha);
        }
        const Reflector<T> h(alpha, tail);
        if (!owns)
            return;
#pragma unroll
        for (int p = FIRST_ROW<SLOT> / PACK; p < PACKS; p++) {
            Pack<T> v;
#pragma unroll
            for (int e = 0; e < PACK; e++) {
                const int r = p * PACK + e;
                v.entries[e] = is_below<SLOT>(r, j) ? x[SLOT][r] * h.factor : from_real<T>(is_diagonal<SLOT>(r, j));
                x[SLOT][r] = is_below<SLOT>(r, j)      ? v.entries[e]
                             : is_diagonal<SLOT>(r, j) ? from_real<T>(h.beta * unscale)
                                                       : x[SLOT][r];
            }
            out.v[p][lane] = v;
        }
        if (lane == 0) {
            out.tau = h.tau;
            keep_tau(j, h.tau);
        }
    }

    // `is_later` says whether this subwarp's column in the slot comes after the reflector's.
    template <int SLOT> __device__ void reflect(const Published &h, bool is_later)
    {
        T v[S::ROWS];
#pragma unroll
        for (int p = FIRST_ROW<SLOT> / PACK; p < PACKS; p++) {
            const Pack<T> pack = h.v[p][lane];
#pragma unroll
            for (int e = 0; e < PACK; e++)
                v[p * PACK + e] = pack.entries[e];
        }
        const T minus_tau = -conjugate(h.tau);
#pragma unroll
        for (int slot = SLOT + (S::SUBWARPS == 1); slot < S::SLOTS; slot++) {
            T product{};
#pragma unroll
            for (int r = FIRST_ROW<SLOT>; r < S::ROWS; r++)
                product = multiply_add(conjugate(v[r]), x[slot][r], product);
            product = subwarp_sum<S::LANES>(product) * minus_tau;
            const T step = slot > SLOT || is_later ? product : T{};
#pragma unroll
            for (int r = FIRST_ROW<SLOT>; r < S::ROWS; r++)
                // A predicate keeps both halves of a complex update in the entry's own registers.
                if constexpr (IS_COMPLEX<T>)
                    multiply_add_if(!(minus_tau == T{}), step, v[r], x[slot][r]);
                else
                    x[slot][r] = multiply_add(v[r], step, x[slot][r]);
        }
    }
};

} // namespace qr

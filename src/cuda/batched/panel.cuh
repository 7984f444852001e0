// The elimination of a few columns by one warp, with LAPACK's pivots.
//
// Rows never move: each carries the position that the swaps would have given it. A step first takes the quick way, with
// one reduction over the top bits of the sizes and a plain reciprocal. Where those bits tie, or the pivot is tiny, huge
// or not finite, the step is done again exactly. Both ways give the same bits to a member that needs only the first.
#pragma once

#include "cuda/batched/shared_storage.cuh"
#include "cuda/ptx/frequency.cuh"

namespace batched {

enum class Method { LU, GAUSS_JORDAN };

// Bits that order as pivots do, with NaN on top.
template <class T> __device__ inline auto size_bits(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return magnitude_bits(pivot_size(x));
    else
        return magnitude_bits(x);
}

template <class T> __device__ inline unsigned top_size_bits(T x)
{
    return unsigned(size_bits(x) >> (8 * sizeof(Real<T>) - 32));
}

template <class S, Method METHOD> struct Panel {
    using T = typename S::T;
    using Row = typename Chunk<S>::Row;
    static constexpr int ROWS = S::ROWS, WIDTH = S::PANEL;

    const ThreadCoords<S> &coords;
    SharedStorage<S> &shared;
    int (&position)[ROWS]; // negative for padding
    // As each column is eliminated, it becomes the weight by which its pivot row is added to each row. In LU that is
    // the negated multiplier, for the row of U. In Gauss-Jordan elimination it is for the row as the panel found it.
    Chunk<S> &weights;

    // Turns `chunk` into columns of the factors or of the inverse. Those from `steps` on have no pivot.
    __device__ void eliminate(Chunk<S> &chunk, int first, int steps)
    {
        weights = chunk;
        uint32_t swaps = 0;
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            if (k == 0 || first + k < steps) {
                swaps += eliminate_column(chunk, k, first + k) << 8 * k;
            } else {
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    chunk[r][k] = weights[r][k], weights[r][k] = T{};
                if constexpr (METHOD == Method::LU && S::LANES > 1)
                    Row{}.store(shared.exchange.panel_row(first + k, coords.subwarp), Exchange<S>::PANEL_ROW_STRIDE);
            }
        }
        if constexpr (METHOD == Method::LU) {
            shared.swaps[unsigned(first) / WIDTH][coords.subwarp] = swaps;
        } else {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
#pragma unroll
                for (int k = 0; k < WIDTH; k++)
                    chunk[r][k] = position[r] == first + k ? weights[r][k] + from_real<T>(1) : weights[r][k];
        }
    }

  private:
    struct Step {
        int at; // the pivot's position
        Row pivot_row;
        T multipliers[ROWS];
    };

    // The position of the first largest entry of a column, from position `step` on.
    __device__ int find_pivot(int k, int step) const
    {
        bool in_race[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            in_race[r] = position[r] >= step;
#pragma unroll
        for (int shift = 8 * sizeof(Real<T>) - 32; shift >= 0; shift -= 32) {
            unsigned keys[ROWS], best = 0;
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                keys[r] = unsigned(size_bits(weights[r][k]) >> shift);
                best = max(best, in_race[r] ? keys[r] : 0u);
            }
            best = subwarp_max<S::LANES>(best);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                in_race[r] &= keys[r] == best;
        }
        unsigned first = ~0u;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            first = min(first, in_race[r] ? unsigned(position[r]) : ~0u);
        return int(subwarp_min<S::LANES>(first));
    }

    // Gives the whole subwarp the row that is chosen.
    template <class Chosen> __device__ Row share_row(int step, Chosen chosen)
    {
        Row row = weights[0];
        if constexpr (S::LANES == 1) {
#pragma unroll
            for (int r = 1; r < ROWS; r++)
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    row[j] = chosen(r) ? weights[r][j] : row[j];
        } else {
            constexpr int STRIDE = Exchange<S>::PANEL_ROW_STRIDE;
            Pack<T> *slot = shared.exchange.panel_row(step, coords.subwarp);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (chosen(r))
                    weights[r].store(slot, STRIDE);
            __syncwarp();
            row.load(slot, STRIDE);
        }
        return row;
    }

    __device__ void redo_exactly(Step &made, int k, int step, bool moderate)
    {
        made.at = find_pivot(k, step);
        __syncwarp();
        made.pivot_row = share_row(step, [&](int r) { return position[r] == made.at; });
        const T pivot = made.pivot_row[k];
        const Divisor<T> divisor = moderate ? Divisor<T>{moderate_reciprocal(pivot), 1} : Divisor<T>::of(pivot);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            made.multipliers[r] = pivot == T{} ? T{} : divisor.divide(weights[r][k]);
    }

    __device__ Step prepare(int k, int step)
    {
        constexpr unsigned POSITION_BITS = power_of_two_from(S::SIZE) - 1;
        unsigned keys[ROWS], best = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            keys[r] = position[r] >= step ? (top_size_bits(weights[r][k]) & ~POSITION_BITS) | position[r] : 0;
            best = max(best, keys[r]);
        }
        best = subwarp_max<S::LANES>(best);
        Step made{int(best & POSITION_BITS), share_row(step, [&](int r) { return keys[r] == best; })};
        const T inverse = moderate_reciprocal(made.pivot_row[k]);
        const bool moderate = is_moderate<T>(best);
        bool in_doubt = !moderate;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            in_doubt |= keys[r] != best && keys[r] >= (best & ~POSITION_BITS);
            made.multipliers[r] = weights[r][k] * inverse;
        }
        if (__any_sync(ALL_LANES, in_doubt)) {
            mark_rare();
            redo_exactly(made, k, step, moderate);
        }
        mark_usual();
        return made;
    }

    // Returns where the pivot was.
    __device__ int eliminate_column(Chunk<S> &chunk, int k, int step)
    {
        const Step made = prepare(k, step);
        if constexpr (S::LANES == 1)
            shared.diagonal[step][coords.subwarp] = made.pivot_row[k];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const bool is_pivot = position[r] == made.at;
            position[r] = is_pivot ? step : position[r] == step ? made.at : position[r];
            const bool changes = METHOD == Method::LU ? position[r] > step : !is_pivot;
            const T multiplier = changes ? made.multipliers[r] : T{};
            if constexpr (METHOD == Method::LU)
                chunk[r][k] = changes ? multiplier : weights[r][k];
#pragma unroll
            for (int j = METHOD == Method::LU ? k : 0; j < WIDTH; j++)
                weights[r][j] = j == k ? -multiplier : multiply_add(-multiplier, made.pivot_row[j], weights[r][j]);
        }
        return made.at;
    }
};

} // namespace batched

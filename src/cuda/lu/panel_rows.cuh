// The rows of a panel that one thread keeps in its registers, and their elimination.
#pragma once

#include "cuda/lu/panel_offers.cuh"

namespace register_panel {

// One thread's rows, before the step for column j.
template <class T, int WIDTH, int ROWS> struct Rows {
    T held[ROWS][WIDTH]; // from column j on, lacking the update of column j - 1
    T lead[ROWS];        // column j, up to date
    T multiplier[ROWS];  // the row's multiplier in column j - 1
    int position[ROWS];  // -1 past the panel's end

    // Registers can't be indexed, so this bisects for the row.
    template <bool MODERATE, int FIRST = 0, int COUNT = ROWS>
    __device__ void offer(Slot<T, WIDTH> &slot, int row, const Candidate<T> (&candidates)[ROWS], int live) const
    {
        if constexpr (COUNT > 1) {
            if (row < FIRST + COUNT / 2)
                offer<MODERATE, FIRST, COUNT / 2>(slot, row, candidates, live);
            else
                offer<MODERATE, FIRST + COUNT / 2, COUNT / 2>(slot, row, candidates, live);
        } else {
            slot.offer.candidate = candidates[FIRST];
            slot.multiplier[0].entries[0] = multiplier[FIRST];
#pragma unroll
            for (int k = 0; k < WIDTH; k += Pack<T>::SIZE) {
                Pack<T> piece;
#pragma unroll
                for (int e = 0; e < Pack<T>::SIZE; e++)
                    piece.entries[e] = held[FIRST][min(k + e + 1, WIDTH - 1)];
                if (k < 8 || k / 8 * 8 < live)
                    *reinterpret_cast<Pack<T> *>(slot.offer.row + k) = piece;
            }
            slot.offer.divisor =
                MODERATE ? Divisor<T>{moderate_reciprocal(lead[FIRST]), 1} : pivot_divisor(lead[FIRST]);
        }
    }

    // Puts the warp's best row in its slot. `live` columns are left after j.
    __device__ void nominate(Slot<T, WIDTH> &slot, int j, int live, int lane) const
    {
        Candidate<T> candidates[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            candidates[r] = position[r] >= j ? Candidate<T>::of(lead[r], position[r]) : Candidate<T>::none();
        const Search<ROWS * WARP, T, ROWS> search(candidates, lane);
        // With many rows, a second copy of the stores would cost more than waiting for the check.
        constexpr bool HOPEFUL = ROWS <= 4;
        unsigned best = search.likely_index();
        if (HOPEFUL && int(best % WARP) == lane)
            offer<true>(slot, best / WARP, candidates, live);
        if (const bool tie = search.is_near_tie(); tie | search.is_extreme() | !HOPEFUL) {
            if (HOPEFUL)
                mark_rare();
            if (tie)
                best = search.exact_index();
            __syncwarp();
            if (int(best % WARP) == lane)
                offer<false>(slot, best / WARP, candidates, live);
        }
        mark_usual();
    }

    // Applies the update of column j - 1. The branches skip finished columns, and also keep the compiler from moving
    // this work past the wait that hides it. But they keep a dead column in registers, for which many rows lack room.
    __device__ void catch_up(const T *last_pivot_row, int live)
    {
        constexpr int GROUP = WIDTH < 16 ? WIDTH : 16;
#pragma unroll
        for (int first = 0; first < WIDTH; first += GROUP)
            if (WIDTH <= 8 || first <= live) {
#pragma unroll
                for (int k = first; k < first + GROUP; k += Pack<T>::SIZE) {
                    const Pack<T> piece = *reinterpret_cast<const Pack<T> *>(last_pivot_row + k);
#pragma unroll
                    for (int e = k == 0; e < Pack<T>::SIZE; e++)
#pragma unroll
                        for (int r = 0; r < ROWS; r++)
                            held[r][k + e - 1] = multiply_add(-multiplier[r], piece.entries[e], held[r][k + e]);
                }
            }
    }

    // Leaves column j of L or U in `finished`, a row every WARP entries.
    __device__ void eliminate(const Pivot<T> &pivot, int j, T *finished)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = position[r] == pivot.position ? j : position[r] == j ? pivot.position : position[r];
            const T quotient = pivot.divisor.divide(lead[r]);
            finished[r * WARP] = position[r] > j ? quotient : lead[r];
            multiplier[r] = position[r] > j ? quotient : T{};
            lead[r] = multiply_add(-multiplier[r], pivot.next, held[r][0]);
        }
    }
};

} // namespace register_panel

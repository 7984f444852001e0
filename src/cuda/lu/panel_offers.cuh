// How a register panel finds a pivot: each warp, and then each block, offers its best row.
#pragma once

#include "cuda/lu/launchers.h"
#include "cuda/lu/pivot.cuh"
#include "cuda/ptx/frequency.cuh"

namespace register_panel {

constexpr int PANEL_WARPS = PANEL_THREADS / WARP;

template <class T, int WIDTH> struct alignas(16) Offer {
    T row[WIDTH]; // the entries right of the would-be pivot
    Divisor<T> divisor;
    Candidate<T> candidate;
};

// A slot is padded to an odd number of 16-byte pieces, so that lanes can read a candidate each without bank conflicts.
// Slots that nobody fills keep a candidate that is out of the running.
template <class T, int WIDTH> struct Slot {
    static constexpr int PIECES = sizeof(Offer<T, WIDTH>) / 16;
    Offer<T, WIDTH> offer;
    Pack<T> multiplier[1 + PIECES % 2]; // for the update that a warp's offer still lacks
};

// Finds the slot with the best candidate, and returns read(its index).
template <class T, int WIDTH, int COUNT, class Read>
__device__ auto read_best(const Slot<T, WIDTH> (&slots)[COUNT], int lane, Read read)
{
    const Candidate<T> candidate[] = {slots[lane & (COUNT - 1)].offer.candidate};
    const Search<COUNT, T, 1> search(candidate, lane & (COUNT - 1));
    auto taken = read(search.likely_index());
    if (search.is_near_tie()) {
        mark_rare();
        taken = read(search.exact_index());
    }
    mark_usual();
    return taken;
}

// The parts of the winning offer that the next column needs at once.
template <class T> struct Pivot {
    unsigned slot;
    Divisor<T> divisor;
    T next;
    int position;

    template <int WIDTH> __device__ static Pivot of(const Slot<T, WIDTH> *slots, unsigned slot)
    {
        const Offer<T, WIDTH> &offer = slots[slot].offer;
        return {slot, offer.divisor, offer.row[0], offer.candidate.position};
    }
};

// A thread's place among the blocks that share a panel.
struct PanelCoords {
    int lane, warp, warps, rank, blocks;
};

} // namespace register_panel

// How the warps and blocks of a register panel agree on a pivot: each offers its best row in shared memory.
#pragma once

#include "cuda/lu/launchers.h"
#include "cuda/lu/pivot.cuh"
#include "cuda/ptx/cluster.cuh"

namespace register_panel {

template <class T, int WIDTH> struct alignas(16) Offer {
    T row[WIDTH]; // the entries right of the would-be pivot
    Divisor<T> divisor;
    Candidate<T> candidate;
};

// A slot is padded to an odd number of 16-byte pieces, so that lanes can read a candidate each without bank conflicts.
template <class T, int WIDTH> struct Slot {
    static constexpr int PIECES = sizeof(Offer<T, WIDTH>) / 16;
    Offer<T, WIDTH> offer;
    Pack<T> multiplier[1 + PIECES % 2]; // for the update that a warp's offer still lacks
};

// Where one column's offers meet. Slots that nobody fills keep a candidate that is out of the running.
template <class T, int WIDTH> struct Round {
    Slot<T, WIDTH> from_warps[PANEL_THREADS / WARP], from_blocks[MAX_CLUSTER_BLOCKS];
    Mbarrier arrived;
};

template <class T, int WIDTH> struct Exchange {
    // A block can be two columns ahead of one that still reads the pivot row of the column before.
    static constexpr int ROUNDS = 4;
    Round<T, WIDTH> rounds[ROUNDS];

    __device__ Round<T, WIDTH> &round(int column) { return rounds[unsigned(column) % ROUNDS]; }

    // Every thread of the cluster calls this first.
    __device__ void prepare(int blocks)
    {
        for (int i = threadIdx.x; i < ROUNDS * MAX_CLUSTER_BLOCKS; i += blockDim.x) {
            rounds[i % ROUNDS].from_blocks[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < ROUNDS * PANEL_THREADS / WARP)
                rounds[i % ROUNDS].from_warps[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < WIDTH)
                round(-1).from_blocks[0].offer.row[i] = T{};
        }
#if COMPILED_WITH(GPU_CLUSTERS)
        if (blocks > 1) {
            if (threadIdx.x < ROUNDS)
                rounds[threadIdx.x].arrived.initialise(1);
            sync_cluster();
        }
#else
        if (blocks > 1)
            __trap();
#endif
        __syncthreads();
    }
};

// Finds the slot with the best candidate, and returns read(its index).
template <class T, int WIDTH, int COUNT, class Read>
__device__ auto read_best(const Slot<T, WIDTH> (&slots)[COUNT], int lane, Read read)
{
    const Candidate<T> candidate[] = {slots[lane & (COUNT - 1)].offer.candidate};
    const Search<COUNT, T, 1> search(candidate, lane & (COUNT - 1));
    auto taken = read(search.likely_index());
    if (__builtin_expect(search.is_near_tie(), false))
        taken = read(search.exact_index());
    return taken;
}

// The parts of the winning offer that the next column needs at once.
template <class T, int WIDTH> struct Pivot {
    unsigned slot;
    Divisor<T> divisor;
    T next;
    int position;

    __device__ static Pivot of(const Round<T, WIDTH> &round, unsigned slot)
    {
        const Offer<T, WIDTH> &offer = round.from_blocks[slot].offer;
        return {slot, offer.divisor, offer.row[0], offer.candidate.position};
    }
};

// A lane's 16 bytes of the block's best offer, up to date. `above` has the same entries of the last pivot row.
template <class T, int WIDTH>
__device__ Pack<T> best_piece(const Round<T, WIDTH> &round, int lane, unsigned index, const Pack<T> &above)
{
    return read_best(round.from_warps, lane, [&](unsigned best) {
        const Slot<T, WIDTH> &slot = round.from_warps[best];
        Pack<T> piece = reinterpret_cast<const Pack<T> *>(&slot.offer)[index];
#pragma unroll
        for (int e = 0; e < Pack<T>::SIZE; e++)
            multiply_add_if(index < WIDTH / Pack<T>::SIZE, -slot.multiplier[0].entries[0], above.entries[e],
                            piece.entries[e]);
        return piece;
    });
}

} // namespace register_panel

// The exchange of offers within one block or one cluster. Each block sends its best row straight into the others'
// shared memory (st.async), so a column takes one trip and no cluster-wide barrier. The row catches up on its way out.
#pragma once

#include "cuda/lu/panel_offers.cuh"
#include "cuda/ptx/cluster.cuh"

namespace register_panel {

template <class T, int WIDTH> class ClusterExchange {
    static constexpr int PACK = Pack<T>::SIZE, PIECES = Slot<T, WIDTH>::PIECES, ROW_PIECES = WIDTH / PACK;
    static_assert(PIECES <= WARP && WIDTH % PACK == 0);
    // A block can be two columns ahead of one that still reads the pivot row of the column before.
    static constexpr int ROUNDS = 4;

    // Where one column's offers meet.
    struct Round {
        Slot<T, WIDTH> from_warps[PANEL_WARPS], from_blocks[MAX_CLUSTER_BLOCKS];
        Mbarrier arrived;
    };

  public:
    static constexpr int MIN_WIDTH = 4;

    struct SharedStorage {
        Round rounds[ROUNDS];
    };

    // Every thread of the cluster calls this first.
    __device__ ClusterExchange(SharedStorage &shared, PanelCoords at, uint64_t *, int)
        : shared(shared), at(at), piece_index(min(at.lane, PIECES - 1))
    {
        for (int i = threadIdx.x; i < ROUNDS * MAX_CLUSTER_BLOCKS; i += blockDim.x) {
            round_of(i).from_blocks[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < ROUNDS * PANEL_WARPS)
                round_of(i).from_warps[i / ROUNDS].offer.candidate = Candidate<T>::none();
            if (i < WIDTH)
                round_of(-1).from_blocks[0].offer.row[i] = T{};
        }
        // A lane sends its piece while more columns than this are left, since those of finished columns are of no use.
        const bool sends = at.lane < PIECES && at.warp * SENDS_PER_WARP < at.blocks;
        sends_above = kept_in_register(!sends ? WIDTH : at.lane < ROW_PIECES ? at.lane * PACK : -1);
        if (at.blocks > 1) {
#if COMPILED_WITH(GPU_CLUSTERS)
            if (threadIdx.x < ROUNDS)
                shared.rounds[threadIdx.x].arrived.initialise(1);
            sync_cluster();
#else
            __trap();
#endif
        }
        __syncthreads();
    }

    // Finds the pivot of column j, after which `live` columns are left, and has the rows catch up meanwhile.
    template <class Rows> __device__ Pivot<T> find_pivot(Rows &rows, int j, int live, const Pivot<T> &last)
    {
        Round &round = round_of(j);
        const T *const last_pivot_row = round_of(j - 1).from_blocks[last.slot].offer.row;
        Pack<T> above;
#pragma unroll
        for (int e = 0; e < PACK; e++)
            above.entries[e] = last_pivot_row[(piece_index * PACK + e + 1) % WIDTH];
        rows.nominate(round.from_warps[at.warp], j, live, at.lane);
        __syncthreads();

        const Pack<T> piece = best_piece(round, above);
#if COMPILED_WITH(GPU_CLUSTERS)
        if (at.blocks > 1) {
            send(round, piece, live);
            rows.catch_up(last_pivot_row, live);
            round.arrived.await(unsigned(j) / ROUNDS % 2);
            return read_best(round.from_blocks, at.lane,
                             [&](unsigned best) { return Pivot<T>::of(round.from_blocks, best); });
        }
#endif
        if (at.lane < PIECES)
            reinterpret_cast<Pack<T> *>(&round.from_blocks[at.warp].offer)[at.lane] = piece;
        __syncwarp();
        const Pivot<T> pivot = Pivot<T>::of(round.from_blocks, at.warp);
        rows.catch_up(last_pivot_row, live);
        return pivot;
    }

    // A block's spare warps only go through the barriers of so many columns. If they ended, racecheck would stall.
    __device__ static void stand_by(int columns)
    {
#pragma unroll 1
        for (int j = 0; j < columns; j++)
            __syncthreads();
    }

  private:
    SharedStorage &shared;
    const PanelCoords at;
    const unsigned piece_index;
    int sends_above;

    __device__ Round &round_of(int column) const
    {
        return shared.rounds[unsigned(column) % ROUNDS];
    }

    // A lane's 16 bytes of the block's best offer, up to date. `above` has the same entries of the last pivot row.
    __device__ Pack<T> best_piece(const Round &round, const Pack<T> &above) const
    {
        return read_best(round.from_warps, at.lane, [&](unsigned best) {
            const Slot<T, WIDTH> &slot = round.from_warps[best];
            Pack<T> piece = reinterpret_cast<const Pack<T> *>(&slot.offer)[piece_index];
#pragma unroll
            for (int e = 0; e < PACK; e++)
                multiply_add_if(piece_index < ROW_PIECES, -slot.multiplier[0].entries[0], above.entries[e],
                                piece.entries[e]);
            return piece;
        });
    }

#if COMPILED_WITH(GPU_CLUSTERS)
    __device__ void send(Round &round, const Pack<T> &piece, int live) const
    {
        // The narrowest rows go whole, since their many rows a thread leave no register for the test.
        if constexpr (WIDTH == MIN_WIDTH)
            live = WIDTH;
        if (live > sends_above) {
#pragma unroll
            for (int i = 0; i < SENDS_PER_WARP; i++)
                st_async(at.warp * SENDS_PER_WARP + i,
                         reinterpret_cast<Pack<T> *>(&round.from_blocks[at.rank].offer) + at.lane, piece,
                         &round.arrived);
        }
        if (at.warp == at.warps - 1 && at.lane == 0)
            round.arrived.arrive_expecting(at.blocks * 16 * (PIECES - ROW_PIECES + unsigned(live + PACK - 1) / PACK));
        __syncwarp();
    }
#endif
};

} // namespace register_panel

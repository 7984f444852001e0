// Sums over all the warps that hold a panel. Each lane brings one value, and gets the sum of those of the lanes with
// its number. Every thread adds in the same order, so all have the same bits, and can branch on them alike.
#pragma once

#include "cuda/ptx/cluster.cuh"
#include "cuda/ptx/relaxed.cuh"
#include "cuda/qr/launchers.h"
#include "cuda/qr/reflector.cuh"

#include <cstring>

namespace qr {

constexpr int PANEL_WARPS = QR_PANEL_THREADS / WARP;

struct Add {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

// For values that are real and not negative.
struct Largest {
    template <class T> __device__ T operator()(T a, T b) const
    {
        return from_real<T>(fmax(real_part(a), real_part(b)));
    }
};

template <int COUNT, class Term, class Combine> __device__ inline auto in_a_tree(int first, Term term, Combine combine)
{
    if constexpr (COUNT == 1)
        return term(first);
    else
        return combine(in_a_tree<COUNT / 2>(first, term, combine),
                       in_a_tree<COUNT / 2>(first + COUNT / 2, term, combine));
}

// Within one block or one cluster. Each block sends its sums straight into the others' shared memory (st.async), so a
// round takes one trip. A block can be only one round ahead of another, so two buffers are enough.
template <class T> class ClusterExchange {
    static constexpr int PIECES = WARP / Pack<T>::SIZE;

    struct Round {
        alignas(16) T from_warps[PANEL_WARPS][WARP];
        alignas(16) T from_blocks[MAX_CLUSTER_BLOCKS][WARP];
        Mbarrier arrived;
    };

  public:
    struct SharedStorage {
        Round rounds[2];
    };

    __device__ ClusterExchange(SharedStorage &shared, int blocks, int rank, uint64_t *)
        : shared(shared), blocks(blocks), rank(rank)
    {
        if (blocks == 1)
            return;
#if COMPILED_WITH(GPU_CLUSTERS)
        for (int i = blocks * WARP + threadIdx.x; i < MAX_CLUSTER_BLOCKS * WARP; i += QR_PANEL_THREADS)
            shared.rounds[0].from_blocks[i / WARP][i % WARP] = shared.rounds[1].from_blocks[i / WARP][i % WARP] = T{};
        if (threadIdx.x < 2)
            shared.rounds[threadIdx.x].arrived.initialise(1);
        sync_cluster();
#else
        __trap();
#endif
    }

    template <class Combine> __device__ T all(unsigned number, T own, Combine combine)
    {
        Round &round = shared.rounds[number % 2];
        const int lane = threadIdx.x % WARP;
        round.from_warps[threadIdx.x / WARP][lane] = own;
        __syncthreads();
#if COMPILED_WITH(GPU_CLUSTERS)
        if (blocks > 1) {
            send(round, combine);
            round.arrived.await(number / 2 % 2);
            const auto of_block = [&](int block) { return round.from_blocks[block][lane]; };
            return blocks > MAX_CLUSTER_BLOCKS / 2 ? in_a_tree<MAX_CLUSTER_BLOCKS>(0, of_block, combine)
                                                   : in_a_tree<MAX_CLUSTER_BLOCKS / 2>(0, of_block, combine);
        }
#endif
        return in_a_tree<PANEL_WARPS>(
            0, [&](int warp) { return round.from_warps[warp][lane]; }, combine);
    }

  private:
    SharedStorage &shared;
    const int blocks, rank;

#if COMPILED_WITH(GPU_CLUSTERS)
    template <class Combine> __device__ void send(Round &round, Combine combine) const
    {
        const int piece = threadIdx.x % PIECES;
        if (threadIdx.x == QR_PANEL_THREADS - 1)
            round.arrived.arrive_expecting(blocks * WARP * sizeof(T));
        if (int(threadIdx.x / PIECES) < blocks) {
            const Pack<T> sums = in_a_tree<PANEL_WARPS>(
                0, [&](int warp) { return reinterpret_cast<const Pack<T> *>(round.from_warps[warp])[piece]; },
                [&](Pack<T> a, const Pack<T> &b) {
#pragma unroll
                    for (int e = 0; e < Pack<T>::SIZE; e++)
                        a.entries[e] = combine(a.entries[e], b.entries[e]);
                    return a;
                });
#pragma unroll 1
            for (int to = threadIdx.x / PIECES; to < blocks; to += QR_PANEL_THREADS / PIECES)
                st_async(to, reinterpret_cast<Pack<T> *>(round.from_blocks[rank]) + piece, sums, &round.arrived);
        }
        __syncwarp();
    }
#endif
};

// Between the blocks of a cooperative grid, through a mailbox in L2. Each 4-byte word travels with the round's number,
// and readers poll the data itself, so there is no flag and no fence.
template <class T> class GridExchange {
    static constexpr int WORDS = sizeof(T) / 4, AT_ONCE = WORDS == 4 ? 2 : 4;

  public:
    struct SharedStorage {
        T from_warps[PANEL_WARPS][WARP], from_blocks[PANEL_WARPS][WARP];
    };

    __device__ GridExchange(SharedStorage &shared, int blocks, int rank, uint64_t *mailbox)
        : shared(shared), blocks(blocks), rank(rank),
          mailbox(mailbox + int64_t(blockIdx.x - rank) * QR_MAIL_ROUNDS * WORDS * WARP + threadIdx.x % WARP)
    {
    }

    template <class Combine> __device__ T all(unsigned number, T own, Combine combine)
    {
        const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        shared.from_warps[warp][lane] = own;
        __syncthreads();
        if (warp == PANEL_WARPS - 1)
            post(number, in_a_tree<PANEL_WARPS>(
                             0, [&](int w) { return shared.from_warps[w][lane]; }, combine));
        shared.from_blocks[warp][lane] = collect(number, warp, combine);
        __syncthreads();
        return in_a_tree<PANEL_WARPS>(
            0, [&](int w) { return shared.from_blocks[w][lane]; }, combine);
    }

  private:
    SharedStorage &shared;
    const int blocks, rank;
    uint64_t *const mailbox;

    __device__ uint64_t *mail(unsigned number, int block, int word) const
    {
        return mailbox + ((block * QR_MAIL_ROUNDS + number % QR_MAIL_ROUNDS) * WORDS + word) * WARP;
    }

    __device__ void post(unsigned number, T sum) const
    {
        unsigned words[WORDS];
        memcpy(words, &sum, sizeof sum);
#pragma unroll
        for (int w = 0; w < WORDS; w++)
            store_relaxed(mail(number, rank, w), uint64_t(number + 1) << 32 | words[w]);
    }

    // A warp adds up every eighth block. It asks for a few at once, and for all of those again until none is missing.
    template <class Combine> __device__ T collect(unsigned number, int warp, Combine combine) const
    {
        T sum{};
#pragma unroll 1
        for (int first = warp; first < blocks; first += AT_ONCE * PANEL_WARPS) {
            uint64_t got[AT_ONCE * WORDS];
            const auto load_all = [&] {
                bool complete = true;
#pragma unroll
                for (int i = 0; i < AT_ONCE * WORDS; i++) {
                    const int block = first + i / WORDS * PANEL_WARPS;
                    got[i] = block < blocks ? load_relaxed(mail(number, block, i % WORDS)) : uint64_t(number + 1) << 32;
                }
#pragma unroll
                for (int i = 0; i < AT_ONCE * WORDS; i++)
                    complete &= unsigned(got[i] >> 32) == number + 1;
                return complete;
            };
            poll_until(load_all);
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                unsigned words[WORDS];
#pragma unroll
                for (int w = 0; w < WORDS; w++)
                    words[w] = unsigned(got[i * WORDS + w]);
                T term;
                memcpy(&term, words, sizeof term);
                sum = combine(sum, term);
            }
        }
        __syncwarp();
        return sum;
    }
};

} // namespace qr

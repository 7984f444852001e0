// The blocks of a cluster take consecutive bands of a chain, and each hands its solution straight to the next one's
// shared memory. That is several times sooner than the mailbox, which the later bands have the time to wait for.
#pragma once

#include "cuda/number.cuh"
#include "cuda/ptx/cluster.cuh"

template <class T, int SIZE, int COLS> struct Relay {
    alignas(16) T from_above[COLS][SIZE];
    alignas(16) uint4 ticket;
    Mbarrier has_ticket, has_band;

    // Every thread of the cluster calls this first.
    __device__ void initialise(int blocks)
    {
#if COMPILED_WITH(GPU_CLUSTERS)
        if (blocks == 1)
            return;
        if (threadIdx.x == 0)
            has_ticket.initialise(1), has_band.initialise(1);
        sync_cluster();
#endif
    }

    // Takes one ticket for the cluster from a counter that starts at -1. Every thread calls it.
    __device__ int take_ticket(int *counter, int blocks)
    {
        const bool takes = threadIdx.x == 0 && blockIdx.x % blocks == 0;
        const uint4 taken = {takes ? unsigned(atomicAdd(counter, 1) + 1) : 0, 0, 0, 0};
#if COMPILED_WITH(GPU_CLUSTERS)
        if (blocks > 1) {
            for (int rank = 0; takes && rank < blocks; rank++)
                st_async(rank, &ticket, taken, &has_ticket);
            if (threadIdx.x == 0)
                has_ticket.arrive_expecting(sizeof ticket);
            has_ticket.await(0);
            return ticket.x;
        }
#endif
        if (takes)
            ticket = taken;
        __syncthreads();
        return ticket.x;
    }

    // The whole warp sends a column, which lies in its block's shared memory, to the block of that rank.
    __device__ void send(int rank, int col, const T *solution)
    {
#if COMPILED_WITH(GPU_CLUSTERS)
#pragma unroll
        for (int first = 0; first < SIZE / Pack<T>::SIZE; first += WARP)
            if (const int piece = first + threadIdx.x % WARP; piece < SIZE / Pack<T>::SIZE)
                st_async(rank, reinterpret_cast<uint4 *>(from_above[col]) + piece,
                         reinterpret_cast<const uint4 *>(solution)[piece], &has_band);
#endif
    }

    // Every thread of the block waits for so many columns.
    __device__ void await(int cols)
    {
#if COMPILED_WITH(GPU_CLUSTERS)
        if (threadIdx.x == 0)
            has_band.arrive_expecting(cols * sizeof from_above[0]);
        has_band.await(0);
#endif
    }
};

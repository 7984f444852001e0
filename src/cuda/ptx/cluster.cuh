// Messages and barriers between the blocks of a thread-block cluster, through distributed shared memory.
// They need GPU_CLUSTERS.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

#include <cstring>

__device__ inline void sync_cluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Stores 16 bytes at `to` in block `rank`, and counts them on that block's `barrier`. Both are given by their place in
// this block's dynamic shared memory.
template <class Piece> __device__ inline void st_async(int rank, Piece *to, const Piece &piece, Mbarrier *barrier)
{
    static_assert(sizeof(Piece) == 16);
    uint64_t bits[2];
    memcpy(bits, &piece, sizeof bits);
    asm volatile("{.reg .b32 to, barrier;"
                 "mapa.shared::cluster.u32 to, %0, %2; mapa.shared::cluster.u32 barrier, %1, %2;"
                 "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [to], {%3, %4}, [barrier];}"
                 :
                 : "r"(shared_address(to)), "r"(shared_address(barrier)), "r"(rank), "l"(bits[0]), "l"(bits[1])
                 : "memory");
}

// Arrives at the mbarrier that block `rank` of the cluster has at the same place as `barrier`.
__device__ inline void arrive_in_block(int rank, Mbarrier *barrier)
{
    asm volatile("{.reg .b32 barrier; mapa.shared::cluster.u32 barrier, %0, %1;"
                 "mbarrier.arrive.shared::cluster.b64 _, [barrier];}" ::"r"(shared_address(barrier)),
                 "r"(rank)
                 : "memory");
}

// Bulk copies that one thread hands to TMA, the Tensor Memory Accelerator (cp.async.bulk). They need GPU_TMA.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

// On sm_120 a copy that may go to another block is a slow call. PTX before CUDA 12.8 has only that form.
#if CUDART_VERSION >= 12080
#define OWN_SHARED "cta"
#else
#define OWN_SHARED "cluster"
#endif

// Copies from global to shared memory, and counts the bytes on `barrier`. Addresses and size are multiples of 16.
__device__ inline void tma_load(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    asm volatile("cp.async.bulk.shared::" OWN_SHARED ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

// Makes the mbarriers that this thread has initialised visible to TMA.
__device__ inline void fence_proxy_async()
{
    asm volatile("fence.proxy.async;" ::: "memory");
}

// Copies to the same place in both blocks of a cluster of two, and counts the bytes on the barrier of each.
__device__ inline void tma_load_multicast(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 "[%0], [%1], %2, [%3], %4;"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier)), "h"(uint16_t(3))
                 : "memory");
}

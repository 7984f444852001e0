// Bulk copies that one thread hands to TMA, the Tensor Memory Accelerator (cp.async.bulk). They need GPU_TMA.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

// Copies from global to shared memory, and counts the bytes on `barrier`. Addresses and size are multiples of 16.
__device__ inline void tma_load(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

// Makes the mbarriers that this thread has initialised visible to TMA.
__device__ inline void fence_proxy_async()
{
    asm volatile("fence.proxy.async;" ::: "memory");
}

// Asks for the whole 16-byte pieces of a range to be brought into the L2 cache.
__device__ inline void tma_prefetch(const void *first, int bytes)
{
    const int skipped = int(-reinterpret_cast<uintptr_t>(first) % 16), whole = (bytes - skipped) & ~15;
    if (whole > 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(static_cast<const char *>(first) + skipped),
                     "r"(whole));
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

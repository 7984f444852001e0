// Twin of TMA's bulk copies: the target is spoiled at once, and filled only when its mbarrier is awaited.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

inline void tma_load(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    emulator::require_alignment(to, 16, "tma_load's target");
    emulator::require_alignment(from, 16, "tma_load's source");
    if (bytes % 16 != 0)
        emulator::fail("tma_load takes a multiple of 16 bytes, not %d", bytes);
    emulator::poison(to, bytes);
    barrier->deliver(bytes, [=] { memcpy(to, from, bytes); });
}

inline void fence_proxy_async()
{
}

inline void tma_load_multicast(void *to, const void *from, int bytes, Mbarrier *barrier)
{
    for (int rank = 0; rank < 2; rank++)
        tma_load(emulator::in_block(rank, to), from, bytes, static_cast<Mbarrier *>(emulator::in_block(rank, barrier)));
}

// Twin of the copy engine: the target is spoiled at once, and filled only when its barrier is awaited.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

inline void copy_bulk(void *to, const void *from, int bytes, Barrier *barrier)
{
    emulator::require_alignment(to, 16, "copy_bulk's target");
    emulator::require_alignment(from, 16, "copy_bulk's source");
    if (bytes % 16 != 0)
        emulator::fail("copy_bulk takes a multiple of 16 bytes, not %d", bytes);
    emulator::poison(to, bytes);
    barrier->deliver(bytes, [=] { memcpy(to, from, bytes); });
}

inline void publish_barriers()
{
}

inline void prefetch_range(const void *, int)
{
    emulator::require_capability(90, "prefetch_range");
}

inline void copy_bulk_to_pair(void *to, const void *from, int bytes, Barrier *barrier)
{
    for (int rank = 0; rank < 2; rank++)
        copy_bulk(emulator::in_block(rank, to), from, bytes, static_cast<Barrier *>(emulator::in_block(rank, barrier)));
}

inline void arrive_in_block(int rank, Barrier *barrier)
{
    static_cast<Barrier *>(emulator::in_block(rank, barrier))->arrive();
}

inline void arrive_after_copies(Barrier *barrier)
{
    emulator::commit(emulator::COPIES);
    emulator::await_groups(emulator::COPIES, 0);
    barrier->arrive();
}

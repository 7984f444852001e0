// Twin of the copy engine: the target is spoiled at once, and filled only when its barrier is awaited.
#pragma once

#include "ptx/barrier.cuh"

inline void copy_bulk(void *to, const void *from, int bytes, Barrier *barrier)
{
    emulator::require_alignment(to, 16, "copy_bulk's target");
    emulator::require_alignment(from, 16, "copy_bulk's source");
    if (bytes % 16 != 0)
        emulator::fail("copy_bulk takes a multiple of 16 bytes, not %d", bytes);
    emulator::poison(to, bytes);
    barrier->deliver(bytes, [=] { memcpy(to, from, bytes); });
}

inline void publish_barriers() {}

inline void prefetch_range(const void *, int)
{
    emulator::require_capability(90, "prefetch_range");
}

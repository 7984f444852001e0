// Twin of cp.async: the target is spoiled at once, and filled only when the copy is awaited.
#pragma once

#include "cuda/ptx/grid.cuh"

template <class T> void copy_async(T *to, const T *from, bool present = true)
{
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
    emulator::require_alignment(emulator::from_shared_address(shared_address(to)), sizeof(T), "copy_async's target");
    if (present)
        emulator::require_alignment(from, sizeof(T), "copy_async's source");
    emulator::poison(to, sizeof(T));
    void *target = to;
    emulator::defer(emulator::COPIES,
                    [=] { present ? memcpy(target, from, sizeof(T)) : memset(target, 0, sizeof(T)); });
}

inline void commit_copies()
{
    emulator::commit(emulator::COPIES);
}

template <int PENDING> void await_copies()
{
    emulator::await_groups(emulator::COPIES, PENDING);
}

inline void await_all_copies()
{
    commit_copies();
    await_copies<0>();
}

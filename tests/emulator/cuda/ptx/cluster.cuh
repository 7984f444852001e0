// Twin of the messages and barriers between the blocks of a cluster.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

inline void sync_cluster()
{
    emulator::require_capability(90, "a cluster");
    emulator::arrive_cluster();
    emulator::await_cluster();
}

template <class Piece> void st_async(int rank, Piece *to, Piece bits, Mbarrier *barrier)
{
    emulator::require_alignment(to, sizeof bits, "st_async's target");
    void *target = emulator::in_block(rank, to);
    emulator::poison(target, sizeof bits);
    static_cast<Mbarrier *>(emulator::in_block(rank, barrier))->deliver(sizeof bits, [=] {
        memcpy(target, &bits, sizeof bits);
    });
}

inline void arrive_in_block(int rank, Mbarrier *barrier)
{
    static_cast<Mbarrier *>(emulator::in_block(rank, barrier))->arrive();
}

// Twin of the talk between the blocks of a cluster.
#pragma once

#include "cuda/ptx/mbarrier.cuh"

inline void sync_cluster()
{
    emulator::arrive_cluster();
    emulator::await_cluster();
}

inline void send_to_block(int rank, void *to, uint4 bits, Barrier *barrier)
{
    emulator::require_alignment(to, sizeof bits, "send_to_block's target");
    void *target = emulator::in_block(rank, to);
    emulator::poison(target, sizeof bits);
    static_cast<Barrier *>(emulator::in_block(rank, barrier))->deliver(sizeof bits, [=] {
        memcpy(target, &bits, sizeof bits);
    });
}

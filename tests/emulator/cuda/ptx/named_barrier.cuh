// Twin of the named barriers.
#pragma once

#include "cuda_runtime.h"

template <int ID> void arrive_at_barrier(int threads)
{
    emulator::arrive_named(ID, threads);
}

template <int ID> void wait_at_barrier(int threads)
{
    emulator::sync_named(ID, threads);
}

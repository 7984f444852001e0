// Twin of the counters in global memory. Clusters run one after another, so waiting for a later one is a deadlock.
#pragma once

#include "cuda_runtime.h"

inline void publish(int *counter, int value)
{
    *counter = value;
}

inline int await_published(const int *counter, int least)
{
    emulator::wait_until("a published counter", [=] { return *counter >= least; });
    return *counter;
}

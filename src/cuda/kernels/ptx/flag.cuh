// A counter in global memory by which one block tells others that its results are there.
#pragma once

__device__ inline void publish(int *counter, int value)
{
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(counter), "r"(value) : "memory");
}

// Spins until the counter is at least `least`, and returns it.
__device__ inline int await_published(const int *counter, int least)
{
    int seen;
    do
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    while (seen < least);
    return seen;
}

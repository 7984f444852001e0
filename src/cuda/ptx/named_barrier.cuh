// Named barriers, at which some of a block's warps meet. `threads` counts those that arrive and those that wait. The
// number is a constant, since a kernel that computes one is given all sixteen.
#pragma once

template <int ID> __device__ inline void arrive_at_barrier(int threads)
{
    asm volatile("bar.arrive %0, %1;" ::"n"(ID), "r"(threads) : "memory");
}

template <int ID> __device__ inline void wait_at_barrier(int threads)
{
    asm volatile("bar.sync %0, %1;" ::"n"(ID), "r"(threads) : "memory");
}

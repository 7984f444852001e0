// cp.async: copies from global to shared memory that bypass the registers. Without GPU_CP_ASYNC they are plain copies.
#pragma once

#include "cuda/ptx/grid.cuh"

// Copies one object of 4, 8 or 16 bytes or, unless `present`, zeroes it without reading `from`.
template <class T> __device__ inline void copy_async(T *to, const T *from, bool present = true)
{
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
#if COMPILED_WITH(GPU_CP_ASYNC)
    const int bytes = present ? sizeof(T) : 0;
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from), "r"(bytes));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(from),
                     "n"(sizeof(T)), "r"(bytes));
#else
    *to = present ? *from : T{};
#endif
}

// Closes a group of this thread's copies (cp.async.commit_group).
__device__ inline void commit_copies()
{
#if COMPILED_WITH(GPU_CP_ASYNC)
    asm volatile("cp.async.commit_group;");
#endif
}

// Waits until at most PENDING of this thread's groups are unfinished.
template <int PENDING> __device__ inline void await_copies()
{
#if COMPILED_WITH(GPU_CP_ASYNC)
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

__device__ inline void await_all_copies()
{
    commit_copies();
    await_copies<0>();
}

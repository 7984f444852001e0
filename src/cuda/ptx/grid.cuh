// Programmatic dependent launch, and the addresses of a block's shared memory.
#pragma once

#include "cuda/arch/compiled.cuh"

#include <cstdint>

// Waits for the kernel before this one in its stream, then lets the next one start and run up to its own wait. That
// hides the time of a launch.
__device__ inline void await_previous_kernel()
{
#if COMPILED_WITH(GPU_DEPENDENT_LAUNCH)
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// The same wait, but the next kernel can't start until this block has ended.
__device__ inline void await_previous_kernel_only()
{
#if COMPILED_WITH(GPU_DEPENDENT_LAUNCH)
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The block's dynamic shared memory, aligned to 128 bytes.
template <class T> __device__ inline T *dynamic_shared()
{
    extern __shared__ __align__(128) unsigned char dynamic_shared_bytes[];
    return reinterpret_cast<T *>(dynamic_shared_bytes);
}

__device__ inline uint32_t shared_address(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

// Hides where a value came from. Otherwise the compiler rereads slow special registers rather than keep the value.
__device__ inline int kept_in_register(int value)
{
    return __shfl_sync(~0u, value, int(threadIdx.x % 32));
}

template <class T> __device__ inline T *kept_in_register(T *shared)
{
    return static_cast<T *>(__cvta_shared_to_generic(uint32_t(kept_in_register(int(shared_address(shared))))));
}

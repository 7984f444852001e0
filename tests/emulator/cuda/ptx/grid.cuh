// Twin of programmatic dependent launch, and of the addresses of a block's shared memory.
#pragma once

#include "cuda/arch/compiled.cuh"

inline void await_previous_kernel()
{
    emulator::note_previous_kernel_awaited();
}

inline void await_previous_kernel_only()
{
    emulator::note_previous_kernel_awaited();
}

template <class T> T *dynamic_shared()
{
    return static_cast<T *>(emulator::dynamic_shared_memory());
}

inline uint32_t shared_address(const void *pointer)
{
    return emulator::to_shared_address(pointer);
}

// This shuffles as on the device, so that a call from only some lanes is caught.
inline int kept_in_register(int value)
{
    return __shfl_sync(~0u, value, emulator::lane());
}

template <class T> T *kept_in_register(T *shared)
{
    return static_cast<T *>(emulator::from_shared_address(kept_in_register(int(shared_address(shared)))));
}

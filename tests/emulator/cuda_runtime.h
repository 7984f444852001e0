// What nvcc gives every kernel, in plain C++.
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus

#include "emulator.h"
#include "intrinsics/arithmetic.h"
#include "intrinsics/memory.h"
#include "intrinsics/vectors.h"
#include "intrinsics/warp.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((condition) ? void() : emulator::fail("false assumption: %s", #condition))

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               Arguments &&...arguments)
{
    return [&](Parameters... converted) {
        auto call = [=] { kernel(converted...); };
        static_assert(__is_trivially_copyable(decltype(call)) &&
                      alignof(decltype(call)) <= emulator::ARGUMENT_ALIGNMENT);
        const auto body = [](void *stored) { (*static_cast<decltype(call) *>(stored))(); };
        return emulator::launch(*config, reinterpret_cast<const void *>(kernel), body, &call, sizeof call);
    }(arguments...);
}

template <class... P> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(P...))
{
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}

template <class... P> cudaError_t cudaFuncSetAttribute(void (*kernel)(P...), cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel), attribute, value);
}

template <class... P>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, void (*kernel)(P...), const cudaLaunchConfig_t *config)
{
    return cudaOccupancyMaxPotentialClusterSize(size, reinterpret_cast<const void *>(kernel), config);
}

template <class... P>
cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, void (*kernel)(P...), const cudaLaunchConfig_t *config)
{
    return cudaOccupancyMaxActiveClusters(clusters, reinterpret_cast<const void *>(kernel), config);
}

template <class... P>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void (*kernel)(P...), int threads, size_t bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, reinterpret_cast<const void *>(kernel), threads,
                                                         bytes);
}

#endif

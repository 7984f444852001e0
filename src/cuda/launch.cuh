// The one way to launch a kernel, and to pick its instance for a type.
#pragma once

#include "cuda/arch/target.h"
#include "cuda/matrix.cuh"
#include "cuda/ptx/grid.cuh"
#include "cuda/runtime/context_id.h"

#include <atomic>

struct Grid {
    int64_t blocks; // one dimension only, because the others end at 65,535
    int threads;
    size_t shared_bytes = 0;
    int cluster = 1;
};

// Lifts the default limits on shared memory and cluster size, once for each kernel and CUDA context.
template <auto Kernel> cudaError_t lift_limits(const launch_target *target)
{
    static std::atomic<uint64_t> lifted_in[MAX_GPUS];
    const uint64_t context = current_context_id();
    if (lifted_in[target->device].load(std::memory_order_acquire) == context)
        return cudaSuccess;
    cudaFuncAttributes kernel;
    cudaError_t error = cudaFuncGetAttributes(&kernel, Kernel);
    if (error == cudaSuccess)
        error = cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     target->shared_bytes - int(kernel.sharedSizeBytes));
    if (error == cudaSuccess && kernel.ptxVersion >= 90)
        error = cudaFuncSetAttribute(Kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    if (error == cudaSuccess)
        lifted_in[target->device].store(context, std::memory_order_release);
    return error;
}

// Every thread of the kernel must call await_previous_kernel() before it touches global memory or returns.
template <auto Kernel, class... Arguments>
cudaError_t launch(const launch_target *target, Grid grid, Arguments... arguments)
{
    if (grid.blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    if (const cudaError_t error = lift_limits<Kernel>(target); error != cudaSuccess)
        return error;

    cudaLaunchAttribute attributes[2] = {};
    unsigned count = 0;
    if (target->dependent_launch) {
        attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (grid.cluster > 1) {
        attributes[count].id = cudaLaunchAttributeClusterDimension;
        attributes[count++].val.clusterDim = {unsigned(grid.cluster), 1, 1};
    }
    const cudaLaunchConfig_t config{
        dim3(unsigned(grid.blocks)), dim3(grid.threads), grid.shared_bytes, target->stream, attributes, count};
    return cudaLaunchKernelEx(&config, Kernel, arguments...);
}

// Calls `function` with a zero of the C++ type that stands for a floating-point `type`.
template <class Function> auto for_type(int type, Function function)
{
    switch (type) {
    case CROUT_F32: return function(float{});
    case CROUT_F64: return function(double{});
    case CROUT_C64: return function(Complex<float>{});
    default: return function(Complex<double>{});
    }
}

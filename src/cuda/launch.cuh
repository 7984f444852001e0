// The one way to launch a kernel, and to pick its instance for a type.
#pragma once

#include "cuda/arch/code.h"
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
    bool cooperative = false; // all of the blocks run at once, or the launch fails
};

// One copy of a kernel. Its default limits on shared memory and cluster size are lifted once for each CUDA context.
struct KernelCopy {
    std::atomic<const void *> address;
    std::atomic<size_t> static_shared_bytes;
    std::atomic<uint64_t> lifted_in[MAX_GPUS];

    cudaError_t lift_limits(const launch_target *target)
    {
        const uint64_t context = current_context_id();
        if (lifted_in[target->device].load(std::memory_order_acquire) == context)
            return cudaSuccess;
        cudaFuncAttributes kernel{};
        cudaError_t error = cudaFuncGetAttributes(&kernel, address.load());
        if (error == cudaSuccess)
            error = cudaFuncSetAttribute(address.load(), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         target->real.block_shared - int(kernel.sharedSizeBytes));
        if (error == cudaSuccess && kernel.ptxVersion >= 90)
            error = cudaFuncSetAttribute(address.load(), cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
        if (error != cudaSuccess)
            return error;
        static_shared_bytes = kernel.sharedSizeBytes;
        lifted_in[target->device].store(context, std::memory_order_release);
        return cudaSuccess;
    }
};

// This spells out the kernel with its template arguments, and so is the same in profile code.
template <auto Kernel> const char *kernel_name()
{
    return __PRETTY_FUNCTION__;
}

#ifdef PROFILE_KERNELS
// This file is being compiled as profile code. Its launchers are never called, and only put their kernels on the list.
extern "C" {
inline const profile_kernel *PROFILE_KERNELS;
}

struct ListedKernel : profile_kernel {
    ListedKernel(const char *name, const void *kernel) : profile_kernel{name, kernel, PROFILE_KERNELS}
    {
        PROFILE_KERNELS = this;
    }
};

template <auto Kernel> const ListedKernel LISTED(kernel_name<Kernel>(), reinterpret_cast<const void *>(Kernel));
#endif

// The copy of the kernel that the target runs: the driver's choice, or that of the profile code.
template <auto Kernel> KernelCopy &copy_for(const launch_target *target)
{
#ifdef PROFILE_KERNELS
    (void)&LISTED<Kernel>;
#endif
    static KernelCopy copies[1 + ARCH_SM90];
    KernelCopy &copy = copies[target->in_profile_code ? 1 + target->architecture : 0];
    if (!copy.address) {
        const void *other =
            target->in_profile_code ? find_profile_kernel(target->architecture, kernel_name<Kernel>()) : nullptr;
        copy.address = other ? other : reinterpret_cast<const void *>(Kernel);
    }
    return copy;
}

struct LaunchConfig : cudaLaunchConfig_t {
    cudaLaunchAttribute attributes[2] = {};

    LaunchConfig() : cudaLaunchConfig_t{} {}

    cudaError_t prepare(const launch_target *target, Grid grid, KernelCopy &copy)
    {
        if (const cudaError_t error = copy.lift_limits(target); error != cudaSuccess)
            return error;
        // The device would accept what only the profile's card refuses.
        if (grid.blocks > (grid.cooperative ? target->max_grid : INT32_MAX) || grid.cluster > target->max_cluster ||
            grid.shared_bytes + copy.static_shared_bytes > size_t(target->limits.block_shared))
            return cudaErrorInvalidConfiguration;
        gridDim = dim3(unsigned(grid.blocks));
        blockDim = dim3(grid.threads);
        dynamicSmemBytes = held_shared_bytes(target, grid.threads, copy.static_shared_bytes, grid.shared_bytes);
        stream = target->stream;
        attrs = attributes;
        if (grid.cooperative)
            add(cudaLaunchAttributeCooperative).val.cooperative = 1;
        else if (target_has(target, GPU_DEPENDENT_LAUNCH))
            add(cudaLaunchAttributeProgrammaticStreamSerialization).val.programmaticStreamSerializationAllowed = 1;
        if (grid.cluster > 1)
            add(cudaLaunchAttributeClusterDimension).val.clusterDim = {unsigned(grid.cluster), 1, 1};
        return cudaSuccess;
    }

  private:
    cudaLaunchAttribute &add(cudaLaunchAttributeID id)
    {
        attributes[numAttrs].id = id;
        return attributes[numAttrs++];
    }
};

// Every thread of the kernel must call await_previous_kernel() before it touches global memory or returns.
template <auto Kernel, class... Arguments>
cudaError_t launch(const launch_target *target, Grid grid, Arguments... arguments)
{
    KernelCopy &copy = copy_for<Kernel>(target);
    LaunchConfig config;
    if (const cudaError_t error = config.prepare(target, grid, copy); error != cudaSuccess)
        return error;
    return cudaLaunchKernelEx(&config, reinterpret_cast<decltype(Kernel)>(copy.address.load()), arguments...);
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

// Asks the driver about the code that it has loaded. Nothing here launches or waits, so it is safe in a graph capture.
#include "cuda/arch/probe.h"
#include "cuda/launch.cuh"

namespace {

// Every file is compiled for the same targets, so the driver picks the same one for this kernel as for the others.
__global__ void ARCHITECTURE_MARK marker()
{
}

__global__ void idle()
{
}

} // namespace

extern "C" cudaError_t probe_loaded_architecture(int *architecture)
{
    cudaFuncAttributes attributes;
    const cudaError_t error = cudaFuncGetAttributes(&attributes, marker);
    *architecture = error == cudaSuccess ? marked_architecture(attributes) : ARCH_SM75;
    return error;
}

extern "C" cudaError_t probe_max_cluster(launch_target *target)
{
    if (const cudaError_t error = copy_for<idle>(target).lift_limits(target); error != cudaSuccess)
        return error;

    // Asking for all of the shared memory makes each block fill a multiprocessor, whatever its number of threads.
    constexpr int THREADS = 256;
    const cudaLaunchConfig_t config{
        dim3(MAX_CLUSTER_BLOCKS), dim3(THREADS), size_t(target->real.block_shared), nullptr, nullptr, 0};
    const cudaError_t error = cudaOccupancyMaxPotentialClusterSize(&target->max_cluster, idle, &config);
    target->max_cluster = int(larger(1, smaller(target->max_cluster, MAX_CLUSTER_BLOCKS)));
    return error;
}

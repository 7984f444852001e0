// Finds out which of the compiled forms the driver has loaded, and how large a cluster the device can seat.
#include "cuda/launch.cuh"
#include "cuda/lu/launchers.h"

namespace {

__global__ void idle()
{
}

} // namespace

extern "C" cudaError_t probe_loaded_code(launch_target *target)
{
    cudaFuncAttributes kernel;
    cudaError_t error = cudaFuncGetAttributes(&kernel, idle);
    target->hopper = error == cudaSuccess && kernel.ptxVersion == 90;
    if (!target->hopper || (error = lift_limits<idle>(target)) != cudaSuccess)
        return error;

    // Asking for all of the shared memory makes each block fill a multiprocessor, as the largest panels do.
    const cudaLaunchConfig_t config{
        dim3(MAX_PANEL_BLOCKS), dim3(PANEL_THREADS), size_t(target->shared_bytes), nullptr, nullptr, 0};
    error = cudaOccupancyMaxPotentialClusterSize(&target->max_cluster, idle, &config);
    target->max_cluster = int(larger(1, smaller(target->max_cluster, MAX_PANEL_BLOCKS)));
    return error;
}

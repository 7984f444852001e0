#include "cuda/arch/target.h"

cudaError_t describe_target(int device, launch_target *target)
{
    *target = (launch_target){.device = device, .max_cluster = 1};
    cudaError_t error = cudaDeviceGetAttribute(&target->multiprocessors, cudaDevAttrMultiProcessorCount, device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&target->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    return error == cudaSuccess ? probe_loaded_code(target) : error;
}

void hold_to_settings(launch_target *target, settings s)
{
    target->hopper = target->hopper && !s.portable;
    target->max_cluster = target->hopper ? target->max_cluster : 1;
    target->dependent_launch = target->hopper;
}

bool has_tuned_kernels(const launch_target *target)
{
    return target->hopper;
}

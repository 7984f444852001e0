/* The table of architectures, and a device's place in it. */
#include "cuda/arch/target.h"

#include "cuda/arch/probe.h"

/* Only an H100 has been measured, so its rates stand for every card. */
static const gpu_rates H100_RATES = {.multiply_adds = 225e3,
                                     .split_multiply_adds = 920e3,
                                     .memory_bytes = 2.7e6,
                                     .launch_time = 2.2,
                                     .split_start_time = 9};

static const struct {
    unsigned capabilities;
    const gpu_rates *rates;
} ARCHITECTURES[ARCH_COUNT] = {[ARCH_SM75] = {SM75_CAPABILITIES, &H100_RATES},
                               [ARCH_SM80] = {SM80_CAPABILITIES, &H100_RATES},
                               [ARCH_SM90] = {SM90_CAPABILITIES, &H100_RATES},
                               [ARCH_SM90A] = {SM90A_CAPABILITIES, &H100_RATES}};

/* The best architecture for a device with this major compute capability. */
static int device_architecture(int major)
{
    return major == 9 ? ARCH_SM90A : major >= 8 ? ARCH_SM80 : ARCH_SM75;
}

static void keep_capabilities(launch_target *target, unsigned kept)
{
    target->capabilities &= kept;
    target->dependent_launch = target_has(target, GPU_DEPENDENT_LAUNCH);
    if (!target_has(target, GPU_CLUSTERS))
        target->max_cluster = 1;
}

cudaError_t describe_target(int device, launch_target *target)
{
    *target = (launch_target){.device = device, .max_cluster = 1};
    int major = 0, loaded = ARCH_SM75;
    cudaError_t error = cudaDeviceGetAttribute(&target->multiprocessors, cudaDevAttrMultiProcessorCount, device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&target->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
    if (error == cudaSuccess)
        error = probe_loaded_architecture(&loaded);
    if (error != cudaSuccess)
        return error;

    /* Either may have less than the other: sm_80 code on Hopper, or compute_90 PTX on a later card. */
    target->capabilities = ARCHITECTURES[device_architecture(major)].capabilities;
    target->rates = *ARCHITECTURES[device_architecture(major)].rates;
    keep_capabilities(target, ARCHITECTURES[loaded].capabilities);
    return target_has(target, GPU_CLUSTERS) ? probe_max_cluster(target) : cudaSuccess;
}

void hold_to_settings(launch_target *target, settings s)
{
    if (s.portable)
        keep_capabilities(target, SM75_CAPABILITIES);
}

bool has_tuned_kernels(const launch_target *target)
{
    return target_has(target, SM90A_CAPABILITIES);
}

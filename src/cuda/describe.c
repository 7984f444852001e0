/* A GPU and its kernels, in words. Describing them creates a context on it. */
#include "cuda/arch/code.h"
#include "cuda/cuda.h"
#include "cuda/gemm/plan.h"
#include "cuda/runtime/stream.h"
#include "cuda/runtime/visit.h"

#include <stdio.h>

static crout_status probe_in_a_visit(int device, launch_target *target)
{
    visit v;
    cudaError_t error = visit_device(device, &v);
    if (error != cudaSuccess)
        return cuda_failure(error, "starting the GPU");
    crout_status status = cuda_probe(device, target);
    end_visit(&v);
    return status;
}

crout_status cuda_describe(int device, crout_device_info *info)
{
    struct cudaDeviceProp properties;
    launch_target target = {0};
    cudaError_t error = cudaGetDeviceProperties(&properties, device);
    crout_status status =
        error == cudaSuccess ? probe_in_a_visit(device, &target) : cuda_failure(error, "starting the GPU");
    if (status != CROUT_OK)
        return status;
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory_bytes = (int64_t)properties.totalGlobalMem;
    info->capability_major = properties.major;
    info->capability_minor = properties.minor;
    info->processors = target.multiprocessors;
    info->tuned = target.architecture == architecture_of(cuda_card(device)->capability);
    return CROUT_OK;
}

static void describe_code(int device, settings s, char *text, size_t size)
{
    gpu_code code = code_for(cuda_card(device)->capability);
    if (s.profile)
        (void)snprintf(text, size, "the profile sm%d (%.24s)", s.profile, profile_card(s.profile)->name);
    else if (code.form == PTX_CODE)
        (void)snprintf(text, size, "PTX for compute_%d, which the driver compiles", code.capability);
    else
        (void)snprintf(text, size, "machine code for sm_%d%s", code.capability,
                       code.architecture == ARCH_SM90A ? "a" : "");
}

crout_status cuda_describe_kernels(int device, settings s, crout_kernel_info *info)
{
    launch_target target = {0};
    crout_status status = probe_in_a_visit(device, &target);
    if (status != CROUT_OK || (status = hold_to_settings(&target, cuda_card(device), s)) != CROUT_OK)
        return status;
    describe_code(device, s, info->code, sizeof info->code);
    info->f32_method = method_flag(large_product_method(&target, CROUT_F32, s.strict));
    info->f64_method = method_flag(large_product_method(&target, CROUT_F64, s.strict));
    if (target.max_cluster > 1)
        (void)snprintf(info->panels, sizeof info->panels, "in a cluster of up to %d blocks", target.max_cluster);
    else
        (void)snprintf(info->panels, sizeof info->panels, target.max_grid ? "in a cooperative grid" : "in one block");
    return CROUT_OK;
}

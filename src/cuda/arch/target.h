/* What a kernel's launcher and its plan need to know about where it runs. */
#ifndef CROUT_CUDA_ARCH_TARGET_H
#define CROUT_CUDA_ARCH_TARGET_H

#include "backend/queue.h"
#include "cuda/arch/capabilities.h"
#include "cuda/arch/rates.h"

/* Under a profile, all but `device` and `real` describe the card that the profile stands for. */
typedef struct launch_target {
    cudaStream_t stream;
    int device;
    int architecture;      /* the ARCH_ number of the code to run */
    bool in_profile_code;  /* whether that is the build's profile code, rather than what the driver chose */
    unsigned capabilities; /* the GPU_ flags that the card and that code both have, and the settings allow */
    int multiprocessors, memory_megabytes;
    int max_cluster; /* in blocks that each fill a multiprocessor; 1 without GPU_CLUSTERS */
    int max_grid;    /* the same for a cooperative launch; 0 without those */
    multiprocessor_limits limits, real;
    gpu_rates rates;
} launch_target;

static inline bool target_has(const launch_target *target, unsigned needs)
{
    return HAS_ALL(target->capabilities, needs);
}

/* Whether work in this type belongs on the FP64 tensor cores. Single precision does only where they are as fast as the
 * FP32 units and those are short of issue slots, as on an H100. */
static inline bool prefers_fp64_mma(const launch_target *target, int type)
{
    return target_has(target, GPU_FP64_MMA) && (!is_single(type) || target->rates.fp64_mma >= target->rates.issue);
}

BEGIN_C_LINKAGE

/* The target of a card that runs code for this architecture. It has no device or stream yet. */
launch_target target_for(const gpu_card *card, int architecture);
/* Describes the current device, which is `device` and has this data sheet. */
cudaError_t describe_target(int device, const gpu_card *card, launch_target *target);
/* Holds a device's target to the profile, if any, and to the capabilities that the settings allow. Gives
 * CROUT_NO_DEVICE and a sentence if the device can't run the profile. */
crout_status hold_to_settings(launch_target *target, const gpu_card *card, settings s);
/* The dynamic shared memory to ask for, so that no more blocks are resident than on the profile's card. */
size_t held_shared_bytes(const launch_target *target, int threads, size_t fixed_bytes, size_t dynamic_bytes);

END_C_LINKAGE

#endif

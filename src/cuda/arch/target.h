/* What a kernel's launcher and its plan need to know about where it runs. */
#ifndef CROUT_CUDA_ARCH_TARGET_H
#define CROUT_CUDA_ARCH_TARGET_H

#include "backend/queue.h"
#include "cuda/arch/capabilities.h"

#include <cuda_runtime_api.h>

enum { MAX_CLUSTER_BLOCKS = 16 };

/* The speeds from which plans estimate their time. They are never measured at run time, so that bits repeat. */
typedef struct gpu_rates {
    double multiply_adds;       /* real ones per microsecond, on one multiprocessor */
    double split_multiply_adds; /* the same in the split product */
    double memory_bytes;        /* per microsecond, for the whole device */
    double launch_time;         /* the microseconds that one more kernel costs */
    double split_start_time;    /* the microseconds of the split product's first and last kernel, at their shortest */
} gpu_rates;

typedef struct launch_target {
    cudaStream_t stream;
    int device;
    int multiprocessors;
    int shared_bytes;      /* the most that one block may ask for */
    int max_cluster;       /* in blocks that each fill a multiprocessor; 1 without GPU_CLUSTERS */
    unsigned capabilities; /* the GPU_ flags that the device and the loaded code both have, and the settings allow */
    bool dependent_launch; /* whether a kernel may start while the one before it is still running */
    gpu_rates rates;
} launch_target;

static inline bool target_has(const launch_target *target, unsigned needs)
{
    return HAS_ALL(target->capabilities, needs);
}

BEGIN_C_LINKAGE

/* Describes the current device. The target has no stream yet. */
cudaError_t describe_target(int device, launch_target *target);
/* Takes away the capabilities that the settings forbid. */
void hold_to_settings(launch_target *target, settings s);
/* Whether the target can run every kernel. */
bool has_tuned_kernels(const launch_target *target);

END_C_LINKAGE

#endif

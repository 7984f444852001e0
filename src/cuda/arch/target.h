/* What a kernel's launcher needs to know about where it runs. */
#ifndef CROUT_CUDA_ARCH_TARGET_H
#define CROUT_CUDA_ARCH_TARGET_H

#include "backend/queue.h"

#include <cuda_runtime_api.h>

typedef struct launch_target {
    cudaStream_t stream;
    int device;
    int multiprocessors;
    int shared_bytes;      /* the most that one block may ask for */
    int max_cluster;       /* of blocks that each fill a multiprocessor; 1 unless `hopper` */
    bool hopper;           /* sm_90a code is loaded, and the portable setting is off */
    bool dependent_launch; /* a kernel may take its scheduling while the one before it is still running */
} launch_target;

BEGIN_C_LINKAGE

/* What the current device offers, with no stream yet. */
cudaError_t describe_target(int device, launch_target *target);
/* Takes away what the settings forbid. */
void hold_to_settings(launch_target *target, settings s);
bool has_tuned_kernels(const launch_target *target);

/* Sets `hopper` and `max_cluster`. */
cudaError_t probe_loaded_code(launch_target *target);

END_C_LINKAGE

#endif

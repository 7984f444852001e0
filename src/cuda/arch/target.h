/* What a kernel's launcher needs to know about where it runs. */
#ifndef CROUT_CUDA_ARCH_TARGET_H
#define CROUT_CUDA_ARCH_TARGET_H

#include "base/view.h"

#include <cuda_runtime_api.h>

typedef struct launch_target {
    cudaStream_t stream;
    int device;
    int multiprocessors;
    int shared_bytes;    /* the most that one block may ask for */
    int largest_cluster; /* of blocks that each fill a multiprocessor; 1 unless `hopper` */
    bool hopper;         /* sm_90a code is loaded, and the portable setting is off */
    bool early_launch;   /* a kernel may take its seats while the one before it is still running */
} launch_target;

BEGIN_C_LINKAGE

/* Sets `hopper` and `largest_cluster`. */
cudaError_t probe_loaded_code(launch_target *target);

END_C_LINKAGE

#endif

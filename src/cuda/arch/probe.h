/* What only the loaded code can tell about the current device. */
#ifndef CROUT_CUDA_ARCH_PROBE_H
#define CROUT_CUDA_ARCH_PROBE_H

#include "cuda/arch/target.h"

BEGIN_C_LINKAGE

/* Gives the ARCH_ number of the code that the driver chose among the build's targets. */
cudaError_t probe_loaded_architecture(int *architecture);
/* Sets `max_cluster`, for a target with GPU_CLUSTERS. */
cudaError_t probe_max_cluster(launch_target *target);

END_C_LINKAGE

#endif

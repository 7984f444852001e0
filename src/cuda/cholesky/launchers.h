/* The launcher of Cholesky's tile kernel. */
#ifndef CROUT_CUDA_CHOLESKY_LAUNCHERS_H
#define CROUT_CUDA_CHOLESKY_LAUNCHERS_H

#include "cuda/arch/target.h"

BEGIN_C_LINKAGE

/* The memory through which the blocks talk. It is 0 if each member is a single tile. */
size_t cholesky_counter_bytes(view l);
/* The back end's factor_panel. `counters` starts as zeros. */
cudaError_t launch_cholesky_tiles(const launch_target *target, view l, view a, void *counters);

END_C_LINKAGE

#endif

/* The launchers of the elementwise kernels, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_ELEMENTWISE_LAUNCHERS_H
#define CROUT_CUDA_ELEMENTWISE_LAUNCHERS_H

#include "backend/backend.h"
#include "cuda/arch/target.h"

/* What the output becomes: with no inputs, alpha itself; with one, alpha a; with two, alpha a + beta b. */
typedef struct combination {
    int inputs;
    scalar alpha, beta;
} combination;

BEGIN_C_LINKAGE

/* Only a copy may have types that differ. */
cudaError_t launch_entrywise(const launch_target *target, view out, combination sum, view a, view b);
cudaError_t launch_copy_lower(const launch_target *target, view out, view in, upper_part upper);
cudaError_t launch_transpose(const launch_target *target, view a, int64_t lines);

END_C_LINKAGE

#endif

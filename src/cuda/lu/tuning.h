/* Block sizes and kernel shapes for LU, as measured on an H100. */
#ifndef CROUT_CUDA_LU_TUNING_H
#define CROUT_CUDA_LU_TUNING_H

#include "backend/backend.h"
#include "cuda/lu/launchers.h"

lu_tuning cuda_tune_lu(queue *q, view a);

/* The shape has no blocks if a panel of this height doesn't fit in registers. */
panel_shape choose_panel_shape(const launch_target *target, view a);

#endif

/* Block sizes and kernel shapes for LU and triangular solves, as measured on an H100. */
#ifndef CROUT_CUDA_LU_TUNING_H
#define CROUT_CUDA_LU_TUNING_H

#include "backend/backend.h"
#include "cuda/kernels.h"

lu_tuning cuda_tune_lu(queue *q, view a);

/* Has no blocks if a panel of this height doesn't fit in registers. */
panel_shape choose_panel_shape(const launch_target *target, view a);

/* Whether one launch beats recursion for solving with these right-hand sides. */
bool solve_in_one_launch(const launch_target *target, view b);

#endif

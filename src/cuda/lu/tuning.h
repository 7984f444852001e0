/* Block sizes and kernel shapes for LU, as measured on an H100 and scaled to the card's rates and limits. */
#ifndef CROUT_CUDA_LU_TUNING_H
#define CROUT_CUDA_LU_TUNING_H

#include "backend/backend.h"
#include "cuda/lu/launchers.h"

lu_tuning cuda_tune_lu(queue *q, view a);

/* The shape has no blocks if a panel of this height doesn't fit in registers. */
panel_shape choose_panel_shape(const launch_target *target, view a);
/* The shape in which launch_panel_step factors the first columns of `a` and updates the rest. It has no blocks if that
 * doesn't suit. */
panel_shape choose_step_shape(queue *q, view a);
/* The mailbox that is enough for every panel of this matrix. */
size_t cuda_panel_mailbox_bytes(queue *q, view a);

#endif

/* The launchers of the triangular solves, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_TRSM_LAUNCHERS_H
#define CROUT_CUDA_TRSM_LAUNCHERS_H

#include "cuda/arch/target.h"

BEGIN_C_LINKAGE

int solve_leaf_size(const launch_target *target, int type);
/* As move_and_solve; `moves` may be empty. */
cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left, view right);
/* For one matrix, where leaves are deeper than 32. `mailbox` has an entry more than B, and all of its bits set. */
cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, void *mailbox,
                               const int32_t *skip);

END_C_LINKAGE

#endif

/* The launchers of the triangular solves, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_TRSM_LAUNCHERS_H
#define CROUT_CUDA_TRSM_LAUNCHERS_H

#include "cuda/arch/target.h"

/* The right-hand sides that one block of the chain takes. */
enum { CHAIN_GROUP_COLS = 4 };

BEGIN_C_LINKAGE

int solve_leaf_size(int type);
/* Does the back end's move_and_solve; `moves` may be empty. */
cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left, view right);
/* Solves for one matrix in one launch. `mailbox` has an entry more than B, and
 * all of its bits set. */
cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, void *mailbox,
                               const int32_t *skip);

END_C_LINKAGE

#endif

/* The launchers of the triangular solves, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_TRSM_LAUNCHERS_H
#define CROUT_CUDA_TRSM_LAUNCHERS_H

#include "cuda/arch/target.h"

/* The right-hand sides that one block takes: in the chain, and in a leaf or the chain of slabs. */
enum { CHAIN_GROUP_COLS = 4, SLAB_COLS = 32 };

/* The memory through which a chain's blocks talk, and the queue's `skip` and `wanted`. */
typedef struct chain_links {
    void *mailbox;
    const int32_t *skip;
    view wanted;
} chain_links;

BEGIN_C_LINKAGE

int solve_leaf_size(int type);
/* Does the back end's move_and_solve; `moves` may be empty. */
cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left, view right,
                              const int32_t *skip);
/* These two solve in one launch. The first one's mailbox has an entry more than B, and all of its bits set. The
 * second's has 8 bytes of zeros for each slab across B and its members, and 8 more. */
cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, const chain_links *links);
cudaError_t launch_solve_slab_chain(const launch_target *target, view lower, bool unit, view b,
                                    const chain_links *links);

END_C_LINKAGE

#endif

/* Whole operations on small matrices, one or a batch, in a single launch and with no scratch memory.
 * The contracts are those of the fast paths in backend.h: each returns false, having done nothing, to decline.
 * Whether one declines never depends on the count, so a member has the same bits in a batch as on its own. */
#ifndef CROUT_CUDA_BATCHED_SMALL_H
#define CROUT_CUDA_BATCHED_SMALL_H

#include "backend/backend.h"

bool cuda_small_lu(queue *q, view a, view lu, view pivots, verdict_sink sink);
bool cuda_small_solve(queue *q, view a, view b, view x, verdict_sink sink);
bool cuda_small_solve_factored(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink);
bool cuda_small_invert(queue *q, view a, view x, verdict_sink sink);
bool cuda_small_determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink);
bool cuda_small_trsm(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink);
bool cuda_small_factor(queue *q, view a, view pivots);
bool cuda_small_substitute(queue *q, view lower, bool unit, view b);

/* These are for positive definite matrices. All but the first decline under checking. */
bool cuda_small_cholesky(queue *q, view a, view l, verdict_sink sink);
bool cuda_small_definite_solve(queue *q, view a, view b, view x, verdict_sink sink);
bool cuda_small_definite_invert(queue *q, view a, view x, verdict_sink sink);
bool cuda_small_definite_determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink);

/* The last columns of a larger matrix as one panel, which must be no taller than cuda_small_panel_size. */
int64_t cuda_small_panel_size(queue *q, view a);
void cuda_small_panel(queue *q, view panel, view pivots, int64_t offset);

/* As the back end's `multiply`, when no dimension is over 32. */
bool cuda_multiply_small(queue *q, view c, scalar alpha, view a, view b, scalar beta);

#endif

/* LU and triangular solves on host matrices, a slab of whole columns at a time.
 *
 * The slab stays on the GPU while the triangle to its left passes by in panels. So it crosses the link once each way,
 * and pivoting sees whole columns, as it does in memory. Each takes one matrix, not a batch. */
#ifndef CROUT_STREAMING_SLABS_H
#define CROUT_STREAMING_SLABS_H

#include "algorithms/lu.h"
#include "streaming/link.h"

/* The least room in which both work on columns this long. */
size_t least_slab_room(int type, int64_t rows, settings s);

/* P A = L U, where `packed` may be `a`. Returns the finding that INSPECT_FACTORS would give. */
int32_t factor_by_slabs(gpu_link *l, view a, view packed, view pivots, wanted_factors wanted);

/* L X = B in place. */
void substitute_by_slabs(gpu_link *l, view lower, bool unit, view b);

#endif

/* LU of a host matrix that doesn't fit the GPU. */
#ifndef CROUT_STREAMING_SLAB_LU_H
#define CROUT_STREAMING_SLAB_LU_H

#include "algorithms/lu/lu.h"
#include "streaming/transfers.h"

/* P A = L U for one matrix, where `packed` may be `a`. Returns the finding that INSPECT_FACTORS would give.
 * If A is square, `packed` may have more columns, which hold some B and become the Y with L Y = P B. */
int32_t factor_by_slabs(transfer_pipeline *transfers, view a, view packed, view pivots, factor_use use);

#endif

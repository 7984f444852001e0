/* Blocks of Householder reflectors in the compact WY form, through which products apply them. */
#ifndef CROUT_ALGORITHMS_QR_REFLECTORS_H
#define CROUT_ALGORITHMS_QR_REFLECTORS_H

#include "algorithms/steps.h"

/* The back end's tuning for the first `steps` columns of `a`, with blocks that keep the scratch memory small. */
qr_tuning qr_tuning_for(queue *q, view a, int64_t steps);

/* Room for a block of the reflectors of `a`. */
block_reflector scratch_reflector(queue *q, view a, qr_tuning tuning);

/* The part of that room for `cols` reflectors of length `rows`, from the entry (first, first). */
static inline block_reflector part_of_reflector(block_reflector h, int64_t first, int64_t rows, int64_t cols)
{
    return (block_reflector){block(h.v, first, first, rows, cols), block(h.t, first, first, cols, cols)};
}

/* Makes T from V, as LAPACK's larft. */
void form_t(queue *q, block_reflector h, view tau);

/* Multiplies C in place by the reflectors' product or by its adjoint, as LAPACK's larfb. */
void reflect(queue *q, block_reflector h, bool by_adjoint, view c);

#endif

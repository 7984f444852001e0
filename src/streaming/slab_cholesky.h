/* Cholesky's factorisation of a host matrix that doesn't fit the GPU. */
#ifndef CROUT_STREAMING_SLAB_CHOLESKY_H
#define CROUT_STREAMING_SLAB_CHOLESKY_H

#include "streaming/transfers.h"

/* Does for one matrix what the back end's factor_panel does, but leaves zeros only within each slab. */
void factor_definite_by_slabs(transfer_pipeline *transfers, view l, view a);

#endif

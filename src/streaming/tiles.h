/* Products that pass through the GPU by tiles. */
#ifndef CROUT_STREAMING_TILES_H
#define CROUT_STREAMING_TILES_H

#include "streaming/tile_plan.h"
#include "streaming/transfers.h"

/* C = alpha A B + beta C, where each matrix may be on the host or on the pipeline's GPU. */
void multiply_by_tiles(transfer_pipeline *transfers, tile_plan plan, view c, scalar alpha, view a, view b, scalar beta);

#endif

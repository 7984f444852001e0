/* Products that pass through the GPU by tiles. */
#ifndef CROUT_STREAMING_TILES_H
#define CROUT_STREAMING_TILES_H

#include "streaming/tile_plan.h"
#include "streaming/transfers.h"

/* C = alpha A B + beta C, each of them on the host or on the link's GPU. */
void multiply_by_tiles(gpu_link *l, tile_plan plan, view c, scalar alpha, view a, view b, scalar beta);

#endif

/* The R of a tall matrix in host memory, in one pass over its rows. */
#ifndef CROUT_STREAMING_ROW_CHUNKS_H
#define CROUT_STREAMING_ROW_CHUNKS_H

#include "streaming/transfers.h"

/* How many rows of a matrix this wide go to the GPU at once, or 0 if too few fit the budget. */
int64_t chunk_rows(const transfer_pipeline *transfers, int type, int64_t cols);

/* Makes the square R of [A B], with zeros below its diagonal, for one matrix. */
void triangulate_by_chunks(transfer_pipeline *transfers, view r, view a, view b);

#endif

/* How a product of host matrices is cut into tiles. */
#ifndef CROUT_STREAMING_TILE_PLAN_H
#define CROUT_STREAMING_TILE_PLAN_H

#include "backend/queue.h"

enum { MAX_KEPT_PANELS = 16 };

/* A tile of C stays on the GPU while panels of A and B, `depth` deep, are uploaded. Tiles are taken row by row. */
typedef struct tile_plan {
    bool is_transposed; /* the sizes are those of the transposed product */
    int64_t rows, cols, depth;
    bool keeps_a; /* the panels of A stay for a whole row of tiles */
    int a_buffers, b_buffers, c_buffers;
    size_t bytes;
    double seconds;
} tile_plan;

/* Plans for one member of C. Returns the fastest plan within `budget` bytes or, if there is none, the smallest,
 * which is the same at any speeds. */
tile_plan plan_tiles(view c, int64_t depth, bool reads_c, settings chosen, const device_speeds *gpu, size_t budget);

#endif

/* Elimination on a host matrix, a slab of whole columns at a time.
 *
 * The slab stays on the GPU while a triangle passes by in panels, so it crosses the link once each way. */
#ifndef CROUT_STREAMING_SLABS_H
#define CROUT_STREAMING_SLABS_H

#include "streaming/transfers.h"

/* The least room for columns this long, factoring included. */
size_t least_slab_room(int type, int64_t rows, settings s);

/* L X = B in place, for one matrix. */
void substitute_by_slabs(gpu_link *l, view lower, bool unit, view b);

typedef struct sweep {
    gpu_link *link;
    view slab; /* as wide as any of them */
    int64_t panel_width, panels;
    void *panel_bays[2];
    step_number panel_read_until[2];
} sweep;

/* Takes scratch memory for slabs of these columns, and opens the link. */
sweep start_sweep(gpu_link *l, view columns);

/* Solves the top of B with the top of a lower trapezoid, and updates the rest. */
void eliminate_on_gpu(queue *gpu, view lower, bool unit, view b);
/* The same with a trapezoid on the host. Each of the solved rows is sent home. */
void eliminate_by_panels(sweep *s, view lower, bool unit, view slab, view home);

#endif

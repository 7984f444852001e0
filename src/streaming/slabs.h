/* Elimination on a host matrix, one slab of whole columns at a time.
 *
 * The slab stays on the GPU while the triangle is uploaded in panels, so the slab is copied only once each way. */
#ifndef CROUT_STREAMING_SLABS_H
#define CROUT_STREAMING_SLABS_H

#include "streaming/transfers.h"

/* The smallest budget of GPU memory for columns of this length. It is enough for factoring too. */
size_t min_slab_budget(int type, int64_t rows, settings s);

/* L X = B in place, for one matrix. */
void substitute_by_slabs(transfer_pipeline *transfers, view lower, bool unit, view b);

typedef struct slab_pass {
    transfer_pipeline *transfers;
    view slab; /* on the GPU, and as wide as the widest slab */
    int64_t panel_width, panels;
    void *panel_buffers[2];
    step_number panel_read_until[2];
} slab_pass;

/* Takes scratch memory for slabs of these columns, and opens the transfers. */
slab_pass start_slab_pass(transfer_pipeline *transfers, view columns);

/* Uploads up to panel_width columns into the next buffer, and begins the step that reads them. Returns them there. */
view begin_panel(slab_pass *s, view wanted);
void end_panel(slab_pass *s);

/* Solves the top of B with the top of a lower trapezoid, and updates the rest. */
void eliminate_on_gpu(queue *gpu, view lower, bool unit, view b);
/* The same with a trapezoid in host memory. The solved rows are downloaded to `host`. */
void eliminate_by_panels(slab_pass *s, view lower, bool unit, view slab, view host);

#endif

/* One copy between a host view and a device view, cut into chunks that fit the pinned buffers. */
#ifndef CROUT_STREAMING_CHUNKED_COPY_H
#define CROUT_STREAMING_CHUNKED_COPY_H

#include "backend/transfer.h"
#include "base/piece.h"

typedef struct chunked_copy {
    view host, device; /* both transposed or reversed, if need be, so that the device's columns are contiguous */
    bool direct;       /* the host's memory is pinned and suits the copy engines, so it needs no buffer */
    piece step;
    int64_t chunks, next;
} chunked_copy;

/* The device's view must have contiguous rows or columns, evenly spaced through all of its members. */
chunked_copy plan_chunked_copy(const transfer_primitives *table, view host, view device, int64_t chunk_bytes);

/* Whether the columns of all the members are contiguous and evenly spaced, as a pitched copy needs. */
bool is_lines(view a);
/* The pitched copy between two views for which is_lines holds. */
pitched_copy lines_between(view to, view from);

/* The shape of the largest pieces of `a` that have at most so many entries: whole members if those fit, or else
 * whole rows or columns if those do. */
piece step_within(view a, int64_t entries);

#endif

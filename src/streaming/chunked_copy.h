/* One copy between a host view and a device view, cut into chunks that the link's buffers can hold. */
#ifndef CROUT_STREAMING_CHUNKED_COPY_H
#define CROUT_STREAMING_CHUNKED_COPY_H

#include "backend/transfer.h"
#include "cpu/threads.h"

typedef struct shipment {
    view host, device; /* turned so that the device's columns are contiguous */
    bool direct;       /* the host's memory is pinned and suits the copy engines, so it needs no buffer */
    piece step;
    int64_t chunks, next;
} shipment;

/* The device's view has contiguous rows or columns, and members that follow each other as those do. */
shipment plan_shipment(const link_primitives *wire, view host, view device, int64_t chunk_bytes);

/* Whether all its members' columns are contiguous and evenly spaced. */
bool is_lines(view a);
/* For two such views. */
byte_lines lines_between(view to, view from);

/* The largest pieces of `a` with at most so many entries: whole members or else whole lines, if those fit. */
piece step_within(view a, int64_t entries);

#endif

/* The primitives that move bytes between the host and a queue's device, beside the work that runs there.
 * They may be called on a queue that has failed. */
#ifndef CROUT_BACKEND_TRANSFER_H
#define CROUT_BACKEND_TRANSFER_H

#include "backend/queue.h"

/* Each runs in order, and beside the others. The first is the queue's main stream. */
typedef enum route { ROUTE_WORK, ROUTE_UP, ROUTE_DOWN, ROUTE_COUNT } route;

/* Events below TIMED_LINK_EVENTS know when they passed. */
enum { PINNED_BUFFERS = 8, TIMED_LINK_EVENTS = 32, LINK_EVENTS = TIMED_LINK_EVENTS + PINNED_BUFFERS + 1 };

/* `count` lines of `length` bytes, whose starts are a pitch apart. */
typedef struct byte_lines {
    void *to;
    const void *from;
    size_t length, count, to_pitch, from_pitch;
} byte_lines;

typedef struct link_primitives {
    /* At least this large, and kept between calls; growing loses its contents. NULL if that fails the queue. */
    void *(*pinned_buffer)(queue *q, int index, size_t bytes);
    bool (*is_pinned)(const void *host);
    /* The host's side is pinned, and in use until an event that is recorded later has passed. */
    void (*copy)(queue *q, route way, byte_lines lines);

    void (*record)(queue *q, route way, int event);
    /* Holds up the route until the event's latest record has passed. */
    void (*follow)(queue *q, route way, int event);
    /* Doesn't wait. True on a failure. */
    bool (*has_passed)(queue *q, int event);
    double (*seconds_between)(queue *q, int earlier, int later);
    void (*finish)(queue *q, route way);

    /* What the device could still allocate. */
    size_t (*free_bytes)(queue *q);
} link_primitives;

extern const link_primitives cuda_link;

#endif

/* The primitives that move bytes between the host and a queue's device, beside the work that runs there.
 * They may be called on a queue that has failed. */
#ifndef CROUT_BACKEND_TRANSFER_H
#define CROUT_BACKEND_TRANSFER_H

#include "backend/queue.h"

/* The three streams run side by side. COMPUTE_STREAM is the queue's main stream. */
typedef enum transfer_stream { COMPUTE_STREAM, UPLOAD_STREAM, DOWNLOAD_STREAM, TRANSFER_STREAMS } transfer_stream;

/* Events are numbered, and those below TIMED_TRANSFER_EVENTS record their time. */
enum { PINNED_BUFFERS = 8, TIMED_TRANSFER_EVENTS = 32, TRANSFER_EVENTS = TIMED_TRANSFER_EVENTS + PINNED_BUFFERS + 1 };

/* A copy as cudaMemcpy2D takes it: `count` lines of `length` bytes, whose starts are a pitch apart. */
typedef struct pitched_copy {
    void *to;
    const void *from;
    size_t length, count, to_pitch, from_pitch;
} pitched_copy;

typedef struct transfer_primitives {
    /* A buffer of at least this size, which is kept between calls but loses its contents when it grows.
     * If there is no memory, this fails the queue and returns NULL. */
    void *(*pinned_buffer)(queue *q, int index, size_t bytes);
    bool (*is_pinned)(const void *host);
    /* Starts a copy. The host memory must be pinned, and is in use until an event recorded later has passed. */
    void (*copy)(queue *q, transfer_stream role, pitched_copy lines);

    void (*record)(queue *q, transfer_stream role, int event);
    /* Holds up the stream until the event's latest record has passed. */
    void (*wait_event)(queue *q, transfer_stream role, int event);
    /* Doesn't wait. A failure also gives true, so that a loop on this ends. */
    bool (*has_passed)(queue *q, int event);
    double (*seconds_between)(queue *q, int earlier, int later);
    void (*finish)(queue *q, transfer_stream role);

    /* The bytes that the device could still allocate. */
    size_t (*free_bytes)(queue *q);
} transfer_primitives;

extern const transfer_primitives cuda_transfers;

#endif

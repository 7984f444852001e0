/* A queue is one device as the algorithms see it: a back end, settings, scratch memory and a status.
 * It remembers its first failure and turns later steps into no-ops, so the error is checked once, when the call ends.
 */
#ifndef CROUT_BACKEND_QUEUE_H
#define CROUT_BACKEND_QUEUE_H

#include "backend/speeds.h"
#include "base/progress.h"
#include "base/view.h"

typedef struct backend backend;

enum { MAX_GPUS = 64 };

/* A queue's streams, which may run side by side, in rising priority. The main one is the caller's stream. */
typedef enum stream_role { STREAM_MAIN, STREAM_SOON, STREAM_URGENT, STREAM_COUNT } stream_role;

typedef struct settings {
    bool strict, check, mixed, portable;
    int profile;
    /* For tests: no fast paths, and blocks of at most this size, so that small matrices go through every branch.
     * Host data also gets only a fraction of the GPU memory that it could use. */
    int64_t shrunk_block;
} settings;

typedef struct scratch_slot {
    void *memory;
    size_t bytes;
    bool is_borrowed; /* from the caller's allocator, for this call */
} scratch_slot;

/* The most slots that one stream can have taken at once, and the multiple that a slot's size is rounded up to. */
enum { SCRATCH_DEPTH = 48, SLOT_STEP = 256 };

/* Scratch memory is a stack for each stream, whose slots keep their memory between calls and, without a limit, only
 * ever grow. Only borrowed memory goes back after each call. */
typedef struct scratch {
    scratch_slot slots[STREAM_COUNT][SCRATCH_DEPTH];
    int used[STREAM_COUNT];
    struct retired_slot *retired;  /* outgrown slots that can't be freed yet */
    size_t refused;                /* the least that a product has asked for in vain in this call, or 0 */
    size_t held, peak, limit;      /* bytes; a limit of 0 is none */
    const crout_allocator *lender; /* where this call gets new memory, or NULL for the device itself */
    int borrowed_count;
} scratch;

typedef struct queue {
    const struct backend *backend;
    int device;
    crout_status status;
    struct settings settings;
    device_speeds speeds; /* a GPU's, under those settings */
    stream_role stream;
    bool streams_busy; /* other streams have work that must get its turn, so no kernel should hold the whole device */
    bool capturing;    /* the queue records work in a CUDA graph, and lives as long as that graph */
    bool waits;        /* the call waits for its result anyway, so a step may look at values from the host */
    bool has_device_data; /* the caller's matrices are on the GPU, so `waits` may depend on where the reports are */
    const int32_t *skip;  /* NULL, or a flag in the device's memory: while it is set, solves may do nothing */
    view wanted;    /* no data, or a row of flags for each member: solves may leave out the columns whose flag is 0 */
    bool is_folded; /* the columns of products belong to different members, so none may affect another's bits */
    size_t product_bytes; /* the most scratch memory that one product should take, or 0 to leave that to it */
    unsigned methods;     /* the CROUT_METHOD_ flags of the products in this call */
    struct progress progress;
    struct scratch scratch;
} queue;

BEGIN_C_LINKAGE

static inline bool queue_ok(const queue *q)
{
    return q->status == CROUT_OK;
}

/* Keeps the status and its sentence, unless the queue has failed before. */
void queue_fail(queue *q, crout_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Memory on the queue's device, aligned for any access, for work in the current stream. It stays taken until a
 * scratch_release with an earlier mark; work that is queued by then may still use it. */
void *scratch_take(queue *q, size_t bytes); /* when memory is short, fails the queue and returns NULL */
void *scratch_try(queue *q, size_t bytes);  /* when memory is short, only returns NULL */
/* Optional scratch for one product, which may be large, and needs no release: it is good until the next call for any
 * scratch. All of a stream's products share one slot, so that they don't each leave theirs behind. `most` bounds what
 * that slot may grow to. Returns NULL when memory is short. */
void *scratch_for_product(queue *q, size_t bytes, size_t most);
/* Scratch memory for `shape`, from shaped() or shaped_like() and perhaps padded(). If the queue fails, the view is
 * empty. */
view scratch_view(queue *q, view shape);
int scratch_mark(const queue *q);
void scratch_release(queue *q, int mark);
/* Frees the slots that aren't taken. */
void scratch_trim(queue *q);
/* Ends a call: releases every slot, and gives back what was borrowed. */
void scratch_end_call(queue *q);
void scratch_free_all(queue *q);

END_C_LINKAGE

#endif

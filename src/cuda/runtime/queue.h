/* The insides of a GPU's queue, for the files of this folder. */
#ifndef CROUT_CUDA_RUNTIME_QUEUE_H
#define CROUT_CUDA_RUNTIME_QUEUE_H

#include "backend/transfer.h"
#include "cuda/cuda.h"
#include "cuda/runtime/stream.h"
#include "cuda/runtime/visit.h"

/* Where calls that don't wait leave their verdicts. A context's queue shares it with the graphs that it has captured,
 * and the last of them frees it. */
typedef struct verdict_place {
    first_verdict *on_device;
    uint64_t allocation_id;
    _Atomic int users;
} verdict_place;

/* What cuda_transfers has made so far. COMPUTE_STREAM uses the queue's main stream instead of its own. */
typedef struct transfer_resources {
    cudaStream_t streams[TRANSFER_STREAMS];
    cudaEvent_t events[TRANSFER_EVENTS];
    scratch_slot pinned[PINNED_BUFFERS];
} transfer_resources;

/* cudaStreamGetId gives no stream this number. */
#define LEGACY_STREAM_ID (~0ULL)

typedef struct cuda_queue {
    queue base;
    uint64_t context_id;         /* the CUDA context of the last call */
    bool is_orphaned;            /* it is being closed after its CUDA context, which took the memory with it */
    launch_target offered, held; /* what the device offers, and the same under the settings of the last call */
    launch_target targets[STREAM_COUNT];
    cudaStream_t streams[STREAM_COUNT];
    cudaEvent_t events[EVENT_COUNT];
    cudaEvent_t lending;               /* orders the side streams' use of borrowed memory */
    cudaEvent_t last_work;             /* the end of the last call, unless that was in the legacy default stream */
    unsigned long long last_stream_id; /* a handle wouldn't do, since CUDA reuses those of destroyed streams */
    verdict_place *verdict;
    transfer_resources transfers;
    visit visit;
    /* A graph's queue has this from its first call on: the context's queue, which may be gone between calls. */
    struct cuda_queue *capturer;
} cuda_queue;

static inline cuda_queue *own(queue *q)
{
    return (cuda_queue *)q;
}

static inline bool is_legacy(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy;
}

/* These handles stand for a different stream on each device. */
static inline bool is_built_in(cudaStream_t stream)
{
    return is_legacy(stream) || stream == cudaStreamPerThread;
}

/* ---- queue.c ---- */

/* Both make a queue on the current device: one for a context, or one for a graph that `capturer` captures. */
crout_status open_queue(int device, cuda_queue **made);
crout_status open_graph_queue(const cuda_queue *capturer, cuda_queue **made);
/* Frees a queue, whichever device is current. */
void close_queue(cuda_queue *c);
/* Whether the handle has a queue. One that cudaDeviceReset or a fork has taken away is dropped, with its stream. */
bool has_live_queue(cuda_handle *h);

/* ---- graphs.c ---- */

/* The queue of the graph that `stream` is being captured into. The first call of a capture makes it. */
crout_status queue_for_capture(cuda_queue *capturer, cudaStream_t stream, cuda_queue **found);
/* The scratch memory of the graphs that a queue has captured, as long as it hasn't been freed. */
size_t bytes_in_graphs(const cuda_queue *capturer);

/* ---- stream.c ---- */

void cuda_finish(queue *q);
void cuda_signal(queue *q, int event);
void cuda_await(queue *q, int event);
void cuda_read_back(queue *q, void *to, const void *from, size_t bytes);

/* ---- memory.c ---- */

/* cudaMalloc, once the memory of destroyed graphs is back. It leaves no error in the runtime, and sets no sentence. */
cudaError_t allocate_on_current_device(void **memory, size_t bytes);
bool cuda_is_pinned(const void *pointer);

/* ---- transfer.c ---- */

void cuda_free_pinned(queue *q);
void cuda_close_transfers(queue *q);

#endif

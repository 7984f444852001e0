/* Making and freeing a GPU's queue, with its side streams, events and place for verdicts. */
#include "cuda/runtime/queue.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdatomic.h>

static atomic_bool started;

bool cuda_started(void)
{
    return atomic_load(&started) && has_driver();
}

static crout_status no_host_memory(void)
{
    return fail(CROUT_NO_MEMORY, "not enough host memory to start the GPU");
}

static void create_streams_and_events(cuda_queue *c)
{
    queue *q = &c->base;
    int least = 0, greatest = 0;
    cuda_check(q, cudaDeviceGetStreamPriorityRange(&least, &greatest), "starting the GPU");
    /* Streams with lower numbers run first. Without priorities, a panel's cluster would wait out a whole product. */
    for (int role = STREAM_SOON; role < STREAM_COUNT; role++) {
        int priority = (int)smaller(least, greatest + STREAM_URGENT - role);
        cuda_check(q, cudaStreamCreateWithPriority(&c->streams[role], cudaStreamNonBlocking, priority),
                   "making a stream");
    }
    for (int each = 0; each < EVENT_COUNT; each++)
        cuda_check(q, cudaEventCreateWithFlags(&c->events[each], cudaEventDisableTiming), "making an event");
    cuda_check(q, cudaEventCreateWithFlags(&c->lending, cudaEventDisableTiming), "making an event");
    cuda_check(q, cudaEventCreateWithFlags(&c->last_work, cudaEventDisableTiming), "making an event");
}

static void create_verdict_place(cuda_queue *c)
{
    queue *q = &c->base;
    void *memory = NULL;
    if (!(c->verdict = host_allocate_zeroed(sizeof *c->verdict))) {
        q->status = no_host_memory();
        return;
    }
    c->verdict->users = 1;
    if ((q->status = cuda_allocate(q->device, sizeof(first_verdict), &memory)) != CROUT_OK)
        return;
    c->verdict->on_device = memory;
    c->verdict->allocation_id = cuda_allocation_id(memory);
    cuda_check(q, cudaMemsetAsync(memory, 0xff, sizeof(first_verdict), c->streams[STREAM_SOON]), "starting the GPU");
    cuda_check(q, cudaStreamSynchronize(c->streams[STREAM_SOON]), "starting the GPU");
}

static void destroy_streams_and_events(cuda_queue *c)
{
    for (int role = STREAM_SOON; role < STREAM_COUNT; role++)
        if (c->streams[role])
            (void)cudaStreamDestroy(c->streams[role]);
    for (int each = 0; each < EVENT_COUNT; each++)
        if (c->events[each])
            (void)cudaEventDestroy(c->events[each]);
    if (c->lending)
        (void)cudaEventDestroy(c->lending);
    if (c->last_work)
        (void)cudaEventDestroy(c->last_work);
}

/* If the CUDA context is gone, the queue's handles and addresses may be someone else's by now, and are only dropped. */
static void free_queue(cuda_queue *c, bool has_context)
{
    if (has_context) {
        cuda_close_transfers(&c->base);
        destroy_streams_and_events(c);
    }
    c->is_orphaned = !has_context;
    scratch_free_all(&c->base);
    if (c->verdict && atomic_fetch_sub(&c->verdict->users, 1) == 1) {
        if (has_context)
            (void)cudaFree(c->verdict->on_device);
        host_release(c->verdict);
    }
    host_release(c);
}

static cuda_queue *blank_queue(int device)
{
    cuda_queue *c = host_allocate_zeroed(sizeof *c);
    if (c) {
        c->base.backend = &cuda_backend;
        c->base.device = device;
        c->context_id = current_context_id();
        c->last_stream_id = LEGACY_STREAM_ID;
    }
    return c;
}

static crout_status keep_if_ok(cuda_queue *c, cuda_queue **made)
{
    crout_status status = c->base.status;
    if (status == CROUT_OK)
        *made = c;
    else
        free_queue(c, true);
    return status;
}

crout_status open_queue(int device, cuda_queue **made)
{
    cuda_queue *c = blank_queue(device);
    if (!c)
        return no_host_memory();
    if ((c->base.status = cuda_probe(device, &c->offered)) == CROUT_OK)
        create_streams_and_events(c);
    if (queue_ok(&c->base))
        create_verdict_place(c);
    if (queue_ok(&c->base))
        atomic_store(&started, true);
    return keep_if_ok(c, made);
}

crout_status open_graph_queue(const cuda_queue *capturer, cuda_queue **made)
{
    cuda_queue *c = blank_queue(capturer->base.device);
    if (!c)
        return no_host_memory();
    c->base.capturing = true;
    c->offered = capturer->offered;
    c->verdict = capturer->verdict;
    atomic_fetch_add(&c->verdict->users, 1);
    create_streams_and_events(c);
    return keep_if_ok(c, made);
}

/* False once cudaDeviceReset has destroyed the queue's streams, events and memory, and in a forked child. */
static bool is_alive(const cuda_queue *c)
{
    return cuda_is_still_allocated(c->verdict->on_device, c->verdict->allocation_id);
}

void close_queue(cuda_queue *c)
{
    visit v;
    bool has_context = is_alive(c) && visit_device(c->base.device, &v) == cudaSuccess;
    free_queue(c, has_context);
    if (has_context)
        end_visit(&v);
}

void cuda_close(cuda_handle *h)
{
    if (h->queue)
        close_queue(own(h->queue));
    h->queue = NULL;
}

bool has_live_queue(cuda_handle *h)
{
    if (h->queue && !is_alive(own(h->queue))) {
        cuda_close(h);
        h->stream = is_built_in(h->stream) ? h->stream : NULL;
    }
    return h->queue != NULL;
}

crout_status cuda_trim(cuda_handle *h)
{
    if (!has_live_queue(h))
        return CROUT_OK;
    queue *q = h->queue;
    visit v;
    q->status = CROUT_OK;
    if (cuda_check(q, visit_device(q->device, &v), "choosing the GPU")) {
        scratch_trim(q);
        q->scratch.peak = q->scratch.held;
        cuda_free_pinned(q);
        end_visit(&v);
    }
    return q->status;
}

void cuda_count_scratch(cuda_handle *h, crout_statistics *statistics)
{
    if (!has_live_queue(h))
        return;
    const scratch *s = &h->queue->scratch;
    size_t in_graphs = bytes_in_graphs(own(h->queue));
    statistics->scratch_bytes = (int64_t)(s->held + in_graphs);
    statistics->peak_scratch_bytes = (int64_t)(s->peak + in_graphs);
}

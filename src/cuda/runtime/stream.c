/* Putting a call in the caller's stream, after the context's earlier work, and waiting for it. */
#include "backend/listener.h"
#include "cuda/runtime/queue.h"
#include "cuda/speeds.h"

#include <sched.h>
#include <stdatomic.h>

/* A call with fewer operations, even in tiny matrices, is over before the callback is due, and waits in the cheapest
 * way. */
static const double MIN_POLLED_OPERATIONS = 1e8;

const launch_target *cuda_target(queue *q)
{
    return &own(q)->targets[q->stream];
}

bool cuda_check(queue *q, cudaError_t error, const char *doing)
{
    if (error != cudaSuccess && queue_ok(q))
        q->status = cuda_failure(error, doing);
    return queue_ok(q);
}

/* ---- The caller's stream ---- */

/* cudaStreamGetDevice would invalidate a capture. */
int cuda_device_of_stream(void *stream)
{
    CUcontext callers = NULL, streams = NULL;
    CUdevice device = CROUT_AUTO;
    if (is_built_in(stream) || !has_driver() || driver.get_context(&callers) != CUDA_SUCCESS ||
        driver.get_stream_context(stream, &streams) != CUDA_SUCCESS)
        return CROUT_AUTO;
    bool switches = streams != callers;
    if (switches && driver.set_context(streams) != CUDA_SUCCESS)
        return CROUT_AUTO;
    bool is_known = driver.get_context_device(&device) == CUDA_SUCCESS && device < MAX_GPUS;
    if (switches)
        (void)driver.set_context(callers);
    return is_known ? device : CROUT_AUTO;
}

static bool is_capturing(queue *q, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return !is_legacy(stream) && cuda_check(q, cudaStreamIsCapturing(stream, &status), "looking at the stream") &&
           status != cudaStreamCaptureStatusNone;
}

/* Scratch memory is reused, so a new stream has to wait for the old one. Asking for a stream's id would invalidate a
 * capture, so `stream` must not be in one. */
static void follow_last_stream(cuda_queue *c, cudaStream_t stream)
{
    queue *q = &c->base;
    unsigned long long id = LEGACY_STREAM_ID;
    if (queue_ok(q) && !is_legacy(stream))
        cuda_check(q, cudaStreamGetId(stream, &id), "looking at the stream");
    if (!queue_ok(q) || id == c->last_stream_id)
        return;
    /* The legacy stream is always there, so its calls were spared the cost of marking their end. */
    if (c->last_stream_id == LEGACY_STREAM_ID)
        cuda_check(q, cudaEventRecord(c->last_work, NULL), "ordering streams");
    if (cuda_check(q, cudaStreamWaitEvent(stream, c->last_work, 0), "ordering streams"))
        c->last_stream_id = id;
}

crout_status cuda_set_stream(cuda_handle *h, void *stream)
{
    bool stays_legacy = h->queue && is_legacy(stream) && own(h->queue)->last_stream_id == LEGACY_STREAM_ID;
    bool needs_ordering = !stays_legacy && has_live_queue(h);
    h->stream = stream;
    if (!needs_ordering)
        return CROUT_OK;
    queue *q = h->queue;
    visit v;
    q->status = CROUT_OK;
    if (cuda_check(q, visit_device(q->device, &v), "choosing the GPU")) {
        if (!is_capturing(q, stream))
            follow_last_stream(own(q), stream);
        end_visit(&v);
    }
    return q->status;
}

/* ---- Around a call ---- */

static crout_status open_if_needed(cuda_handle *h, int device)
{
    if (h->queue && own(h->queue)->context_id == current_context_id())
        return CROUT_OK;
    cuda_queue *c = has_live_queue(h) ? own(h->queue) : NULL;
    crout_status status = c ? CROUT_OK : open_queue(device, &c);
    if (status == CROUT_OK) {
        c->context_id = current_context_id();
        h->queue = &c->base;
    }
    return status;
}

/* The calls of one capture share the graph's scratch memory, so each waits for the one before, in whichever stream. */
static crout_status follow_in_capture(cuda_queue *capturer, cudaStream_t stream, cuda_queue **chosen)
{
    crout_status status = queue_for_capture(capturer, stream, chosen);
    if (status != CROUT_OK)
        return status;
    queue *q = &(*chosen)->base;
    q->status = CROUT_OK;
    if ((*chosen)->capturer)
        cuda_check(q, cudaStreamWaitEvent(stream, (*chosen)->last_work, 0), "ordering streams");
    (*chosen)->capturer = capturer;
    return q->status;
}

static crout_status choose_queue(cuda_handle *h, int device, cuda_queue **chosen)
{
    crout_status status = open_if_needed(h, device);
    if (status != CROUT_OK)
        return status;
    cuda_queue *c = *chosen = own(h->queue);
    c->base.status = CROUT_OK;
    if (is_capturing(&c->base, h->stream))
        return follow_in_capture(c, h->stream, chosen);
    follow_last_stream(c, h->stream);
    return c->base.status;
}

static crout_status adopt_settings(cuda_queue *c, settings s)
{
    settings before = c->base.settings;
    bool is_known = c->held.multiprocessors > 0 && s.profile == before.profile && s.portable == before.portable &&
                    s.strict == before.strict;
    if (!is_known) {
        launch_target held = c->offered;
        crout_status status = hold_to_settings(&held, cuda_card(c->base.device), s);
        if (status != CROUT_OK)
            return status;
        c->held = held;
        c->base.speeds = speeds_of(&held, s);
    }
    c->base.settings = s;
    return CROUT_OK;
}

crout_status cuda_enter(cuda_handle *h, int device, settings s, queue **q)
{
    /* The device may have been named before a fork, or before its kernels failed to load. */
    crout_status status = cuda_require_device(device);
    if (status != CROUT_OK)
        return status;
    visit v;
    cuda_queue *c = NULL;
    cudaError_t error = visit_device(device, &v);
    if (error != cudaSuccess)
        return cuda_failure(error, "starting the GPU");
    status = choose_queue(h, device, &c);
    if (status == CROUT_OK)
        status = adopt_settings(c, s);
    if (status != CROUT_OK) {
        end_visit(&v);
        return status;
    }
    c->visit = v;
    c->streams[STREAM_MAIN] = h->stream;
    for (int role = 0; role < STREAM_COUNT; role++) {
        c->targets[role] = c->held;
        c->targets[role].stream = c->streams[role];
    }
    *q = &c->base;
    return CROUT_OK;
}

void cuda_leave(queue *q)
{
    cuda_queue *c = own(q);
    if (!is_legacy(c->streams[STREAM_MAIN]))
        cuda_check(q, cudaEventRecord(c->last_work, c->streams[STREAM_MAIN]), "ordering streams");
    end_visit(&c->visit);
}

/* ---- Waiting ---- */

static void poll_until_idle(queue *q)
{
    if (!q->progress.callback || q->progress.total < MIN_POLLED_OPERATIONS)
        return;
    while (queue_ok(q) && cudaStreamQuery(cuda_target(q)->stream) == cudaErrorNotReady) {
        poll_listener(q);
        (void)sched_yield();
    }
}

void cuda_finish(queue *q)
{
    poll_until_idle(q);
    cuda_check(q, cudaStreamSynchronize(cuda_target(q)->stream), "waiting for the GPU");
}

void cuda_read_back(queue *q, void *to, const void *from, size_t bytes)
{
    /* A copy to pageable memory would do the waiting itself. */
    poll_until_idle(q);
    if (queue_ok(q))
        cuda_check(q, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda_target(q)->stream), "copying");
    cuda_finish(q);
}

void cuda_signal(queue *q, int event)
{
    cuda_check(q, cudaEventRecord(own(q)->events[event], cuda_target(q)->stream), "ordering streams");
}

void cuda_await(queue *q, int event)
{
    cuda_check(q, cudaStreamWaitEvent(cuda_target(q)->stream, own(q)->events[event], 0), "ordering streams");
}

first_verdict *cuda_verdict_place(queue *q)
{
    return own(q)->verdict->on_device;
}

static unsigned long long take_verdict(queue *q)
{
    first_verdict taken = {NO_VERDICT, NO_VERDICT, NO_VERDICT}, *place = cuda_verdict_place(q);
    cuda_read_back(q, &taken, place, sizeof taken);
    if (taken.key != NO_VERDICT || !queue_ok(q))
        cuda_check(q, cudaMemsetAsync(place, 0xff, sizeof *place, cuda_target(q)->stream), "clearing a verdict");
    return taken.key;
}

crout_status cuda_wait(cuda_handle *h, bool trusts_stream, unsigned long long *key)
{
    *key = NO_VERDICT;
    if (!has_live_queue(h))
        return CROUT_OK;
    /* Any stream can wait for plain calls, but only the caller's is behind the replays of a graph. */
    bool has_graphs = atomic_load(&own(h->queue)->verdict->users) > 1;
    cuda_handle waiter = {h->queue, trusts_stream || has_graphs ? h->stream : NULL};
    queue *q = NULL;
    crout_status status = cuda_enter(&waiter, h->queue->device, h->queue->settings, &q);
    if (status != CROUT_OK)
        return status;
    q->progress = (progress){0};
    if (q->capturing)
        queue_fail(q, CROUT_BAD_ARGUMENT, "the stream is being captured; wait after the graph's launch instead");
    else
        *key = take_verdict(q);
    cuda_leave(q);
    return q->status;
}

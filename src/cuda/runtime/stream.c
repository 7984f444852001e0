/* A GPU's queue: its streams as streams, their order, and where verdicts wait. */
#include "cuda/runtime/stream.h"

#include "base/error.h"
#include "base/memory.h"
#include "cuda/cuda.h"

#include <stdatomic.h>

typedef struct cuda_queue {
    queue base;
    launch_target offered;
    launch_target targets[STREAM_COUNT];
    cudaStream_t streams[STREAM_COUNT];
    cudaEvent_t events[EVENT_COUNT];
    cudaEvent_t last_work;    /* on `last_stream`, which the caller may have destroyed since */
    cudaStream_t last_stream; /* of the last call that wasn't captured */
    first_verdict *verdict;
    link_resources link;
    visit visit;
} cuda_queue;

static atomic_bool started;

static cuda_queue *own(queue *q)
{
    return (cuda_queue *)q;
}

bool cuda_started(void)
{
    return atomic_load(&started);
}

const launch_target *cuda_target(queue *q)
{
    return &own(q)->targets[q->stream];
}

link_resources *cuda_link_of(queue *q)
{
    return &own(q)->link;
}

bool cuda_check(queue *q, cudaError_t error, const char *doing)
{
    if (error != cudaSuccess && queue_ok(q))
        q->status = cuda_failure(error, doing);
    return queue_ok(q);
}

static void create_streams_and_events(cuda_queue *c)
{
    queue *q = &c->base;
    int least = 0, greatest = 0;
    cuda_check(q, cudaDeviceGetStreamPriorityRange(&least, &greatest), "starting the GPU");
    /* Lower numbers go first. Without that, a panel's cluster would wait out a whole product. */
    for (int each = STREAM_SOON; each < STREAM_COUNT; each++) {
        int priority = (int)smaller(least, greatest + STREAM_URGENT - each);
        cuda_check(q, cudaStreamCreateWithPriority(&c->streams[each], cudaStreamNonBlocking, priority),
                   "making a stream");
    }
    for (int each = 0; each < EVENT_COUNT; each++)
        cuda_check(q, cudaEventCreateWithFlags(&c->events[each], cudaEventDisableTiming), "making an event");
    cuda_check(q, cudaEventCreateWithFlags(&c->last_work, cudaEventDisableTiming), "making an event");
}

static void create_verdict_place(cuda_queue *c)
{
    queue *q = &c->base;
    size_t bytes = sizeof *c->verdict;
    void *memory = NULL;
    if (!queue_ok(q) || (q->status = cuda_allocate(q->device, bytes, &memory)) != CROUT_OK)
        return;
    c->verdict = memory;
    cuda_check(q, cudaMemsetAsync(memory, 0xff, bytes, c->streams[STREAM_SOON]), "starting the GPU");
    cuda_check(q, cudaStreamSynchronize(c->streams[STREAM_SOON]), "starting the GPU");
}

crout_status cuda_open(int device, queue **q)
{
    cuda_queue *c = host_allocate_zeroed(sizeof *c);
    if (!c)
        return fail(CROUT_NO_MEMORY, "not enough host memory to start the GPU");
    c->base.backend = &cuda_backend;
    c->base.device = device;
    if (cuda_check(&c->base, visit_device(device, &c->visit), "starting the GPU") &&
        cuda_check(&c->base, describe_target(device, &c->offered), "starting the GPU")) {
        create_streams_and_events(c);
        create_verdict_place(c);
    }
    end_visit(&c->visit);

    crout_status status = c->base.status;
    if (status == CROUT_OK) {
        atomic_store(&started, true);
        *q = &c->base;
    } else {
        cuda_close(&c->base);
    }
    return status;
}

void cuda_close(queue *q)
{
    cuda_queue *c = own(q);
    (void)visit_device(q->device, &c->visit);
    scratch_free_all(q);
    cuda_close_link(q);
    (void)cudaFree(c->verdict);
    for (int each = STREAM_SOON; each < STREAM_COUNT; each++)
        if (c->streams[each])
            (void)cudaStreamDestroy(c->streams[each]);
    for (int each = 0; each < EVENT_COUNT; each++)
        if (c->events[each])
            (void)cudaEventDestroy(c->events[each]);
    if (c->last_work)
        (void)cudaEventDestroy(c->last_work);
    end_visit(&c->visit);
    host_release(c);
}

/* Scratch memory is reused, so a new stream has to follow the old one. */
static void follow_last_stream(cuda_queue *c, cudaStream_t stream)
{
    if (stream == c->last_stream)
        return;
    /* The default stream is always there, so its calls were spared the cost of marking their end. */
    if (!c->last_stream)
        cuda_check(&c->base, cudaEventRecord(c->last_work, NULL), "ordering streams");
    cuda_check(&c->base, cudaStreamWaitEvent(stream, c->last_work, 0), "ordering streams");
    c->last_stream = stream;
}

void cuda_enter(queue *q, void *stream)
{
    cuda_queue *c = own(q);
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cuda_check(q, visit_device(q->device, &c->visit), "choosing the GPU") && stream)
        cuda_check(q, cudaStreamIsCapturing(stream, &capture), "looking at the stream");
    q->capturing = capture != cudaStreamCaptureStatusNone;
    if (!q->capturing && queue_ok(q))
        follow_last_stream(c, stream);

    c->streams[STREAM_MAIN] = stream;
    for (int each = 0; each < STREAM_COUNT; each++) {
        launch_target *target = &c->targets[each];
        *target = c->offered;
        target->stream = c->streams[each];
        hold_to_settings(target, q->settings);
    }
}

void cuda_leave(queue *q)
{
    cuda_queue *c = own(q);
    if (c->streams[STREAM_MAIN] && !q->capturing)
        cuda_check(q, cudaEventRecord(c->last_work, c->streams[STREAM_MAIN]), "ordering streams");
    q->capturing = false;
    end_visit(&c->visit);
}

void cuda_finish(queue *q)
{
    cuda_check(q, cudaStreamSynchronize(cuda_target(q)->stream), "waiting for the GPU");
}

void cuda_signal(queue *q, int event)
{
    cuda_check(q, cudaEventRecord(own(q)->events[event], cuda_target(q)->stream), "ordering streams");
}

void cuda_await(queue *q, int event)
{
    cuda_check(q, cudaStreamWaitEvent(cuda_target(q)->stream, own(q)->events[event], 0), "ordering streams");
}

void cuda_transfer(queue *q, void *to, const void *from, size_t bytes)
{
    if (queue_ok(q))
        cuda_check(q, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda_target(q)->stream), "copying");
}

first_verdict *cuda_verdict_place(queue *q)
{
    return own(q)->verdict;
}

unsigned long long cuda_take_verdict(queue *q)
{
    first_verdict taken = {NO_VERDICT, NO_VERDICT}, *place = cuda_verdict_place(q);
    if (q->capturing)
        return NO_VERDICT;
    cuda_transfer(q, &taken, place, sizeof taken);
    cuda_finish(q);
    if (taken.key != NO_VERDICT || !queue_ok(q))
        cuda_check(q, cudaMemsetAsync(place, 0xff, sizeof *place, cuda_target(q)->stream), "clearing a verdict");
    return taken.key;
}

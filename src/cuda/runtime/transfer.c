/* The GPU's transfer primitives. Their streams, events and pinned buffers are made when they are first needed. */
#include "base/memory.h"
#include "cuda/runtime/queue.h"

enum { MIN_PINNED_BYTES = 64 << 10, MAX_PITCH = INT32_MAX };

static cudaStream_t stream_for(queue *q, transfer_stream role)
{
    cudaStream_t *stream = &own(q)->transfers.streams[role];
    if (role == COMPUTE_STREAM)
        return cuda_target(q)->stream;
    if (!*stream)
        cuda_check(q, cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "making a stream");
    return *stream;
}

static cudaEvent_t event_for(queue *q, int index)
{
    cudaEvent_t *event = &own(q)->transfers.events[index];
    unsigned flags = index < TIMED_TRANSFER_EVENTS ? cudaEventDefault : cudaEventDisableTiming;
    if (!*event)
        cuda_check(q, cudaEventCreateWithFlags(event, flags), "making an event");
    return *event;
}

static void unpin(scratch_slot *buffer)
{
    if (buffer->memory)
        (void)cudaFreeHost(buffer->memory);
    *buffer = (scratch_slot){0};
}

static void *pinned_buffer(queue *q, int index, size_t bytes)
{
    scratch_slot *buffer = &own(q)->transfers.pinned[index];
    if (buffer->bytes >= bytes)
        return buffer->memory;
    unpin(buffer);
    size_t rounded = MIN_PINNED_BYTES;
    while (rounded < bytes)
        rounded *= 2;
    void *memory = NULL;
    if (allocation_allowed() && cudaHostAlloc(&memory, rounded, cudaHostAllocDefault) == cudaSuccess) {
        *buffer = (scratch_slot){.memory = memory, .bytes = rounded};
    } else {
        (void)cudaGetLastError();
        queue_fail(q, CROUT_NO_MEMORY, "not enough pinned host memory for a buffer of %zu bytes", rounded);
    }
    return buffer->memory;
}

static void copy_lines(queue *q, transfer_stream role, pitched_copy l)
{
    cudaStream_t stream = stream_for(q, role);
    if (l.count > 1 && l.to_pitch <= MAX_PITCH && l.from_pitch <= MAX_PITCH) {
        cuda_check(
            q, cudaMemcpy2DAsync(l.to, l.to_pitch, l.from, l.from_pitch, l.length, l.count, cudaMemcpyDefault, stream),
            "copying");
        return;
    }
    for (size_t i = 0; i < l.count; i++)
        cuda_check(q,
                   cudaMemcpyAsync((char *)l.to + i * l.to_pitch, (const char *)l.from + i * l.from_pitch, l.length,
                                   cudaMemcpyDefault, stream),
                   "copying");
}

static void record(queue *q, transfer_stream role, int event)
{
    cuda_check(q, cudaEventRecord(event_for(q, event), stream_for(q, role)), "ordering copies");
}

static void wait_event(queue *q, transfer_stream role, int event)
{
    cuda_check(q, cudaStreamWaitEvent(stream_for(q, role), event_for(q, event), 0), "ordering copies");
}

static bool has_passed(queue *q, int event)
{
    cudaError_t error = cudaEventQuery(event_for(q, event));
    if (error != cudaErrorNotReady)
        cuda_check(q, error, "waiting for the GPU");
    return error != cudaErrorNotReady;
}

static double seconds_between(queue *q, int earlier, int later)
{
    float milliseconds = 0;
    cuda_check(q, cudaEventElapsedTime(&milliseconds, event_for(q, earlier), event_for(q, later)), "reading a timer");
    return milliseconds * 1e-3;
}

static void finish(queue *q, transfer_stream role)
{
    if (role == COMPUTE_STREAM || own(q)->transfers.streams[role])
        cuda_check(q, cudaStreamSynchronize(stream_for(q, role)), "waiting for the GPU");
}

static size_t free_bytes(queue *q)
{
    size_t available = 0, total = 0;
    cuda_free_ended_graphs();
    cuda_check(q, cudaMemGetInfo(&available, &total), "asking how much memory is free");
    return available;
}

void cuda_free_pinned(queue *q)
{
    for (int index = 0; index < PINNED_BUFFERS; index++)
        unpin(&own(q)->transfers.pinned[index]);
}

void cuda_close_transfers(queue *q)
{
    transfer_resources *made = &own(q)->transfers;
    cuda_free_pinned(q);
    for (int role = 0; role < TRANSFER_STREAMS; role++)
        if (made->streams[role])
            (void)cudaStreamDestroy(made->streams[role]);
    for (int index = 0; index < TRANSFER_EVENTS; index++)
        if (made->events[index])
            (void)cudaEventDestroy(made->events[index]);
}

const transfer_primitives cuda_transfers = {
    .pinned_buffer = pinned_buffer,
    .is_pinned = cuda_is_pinned,
    .copy = copy_lines,
    .record = record,
    .wait_event = wait_event,
    .has_passed = has_passed,
    .seconds_between = seconds_between,
    .finish = finish,
    .free_bytes = free_bytes,
};

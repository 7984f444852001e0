/* The stand-in's copies happen as late as their events allow, so a missing wait gives a wrong result. */
#include "support/stand_in.h"

#include "api/context.h"
#include "base/memory.h"
#include "cpu/cpu.h"
#include "support/case.h"
#include "support/device.h"
#include "support/runner.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PENDING = 256, MAX_PINNED_RANGES = 8 };

/* The moment at which a stream has done so many copies. */
typedef struct moment {
    transfer_stream role;
    int64_t copies;
} moment;

static struct {
    queue queue;
    pitched_copy pending[TRANSFER_STREAMS][MAX_PENDING];
    int64_t queued[TRANSFER_STREAMS], done[TRANSFER_STREAMS];
    moment events[TRANSFER_EVENTS];
    unsigned queries;
    scratch_slot buffers[PINNED_BUFFERS], pinned[MAX_PINNED_RANGES];
    int pinned_count;
} own;

static void reach(moment m)
{
    while (own.done[m.role] < m.copies) {
        pitched_copy l = own.pending[m.role][own.done[m.role]++ % MAX_PENDING];
        for (size_t i = 0; i < l.count; i++)
            memcpy((char *)l.to + i * l.to_pitch, (const char *)l.from + i * l.from_pitch, l.length);
    }
}

static void *pinned_buffer(queue *q, int index, size_t bytes)
{
    scratch_slot *buffer = &own.buffers[index];
    if (buffer->bytes < bytes) {
        host_release(buffer->memory);
        buffer->memory = host_allocate(bytes);
        buffer->bytes = buffer->memory ? bytes : 0;
    }
    if (!buffer->memory)
        queue_fail(q, CROUT_NO_MEMORY, "not enough pinned host memory");
    return buffer->memory;
}

static bool is_pinned(const void *host)
{
    for (int i = 0; i < own.pinned_count; i++)
        if ((uintptr_t)host - (uintptr_t)own.pinned[i].memory < own.pinned[i].bytes)
            return true;
    return false;
}

/* The stand-in computes at once, so the copies in its compute stream must be done at once too. */
static void copy_lines(queue *q, transfer_stream role, pitched_copy lines)
{
    (void)q;
    reach((moment){role, own.queued[role] + 1 - MAX_PENDING});
    own.pending[role][own.queued[role]++ % MAX_PENDING] = lines;
    reach((moment){COMPUTE_STREAM, own.queued[COMPUTE_STREAM]});
}

static void record(queue *q, transfer_stream role, int event)
{
    (void)q;
    own.events[event] = (moment){role, own.queued[role]};
}

static void wait_event(queue *q, transfer_stream role, int event)
{
    (void)q, (void)role;
    reach(own.events[event]);
}

static bool has_passed(queue *q, int event)
{
    (void)q;
    if (++own.queries % 5 == 0)
        reach(own.events[event]);
    return own.done[own.events[event].role] >= own.events[event].copies;
}

static double seconds_between(queue *q, int earlier, int later)
{
    (void)q, (void)earlier, (void)later;
    return 0;
}

static void finish(queue *q, transfer_stream role)
{
    (void)q;
    reach((moment){role, own.queued[role]});
}

static size_t free_bytes(queue *q)
{
    (void)q;
    return (size_t)1 << 30;
}

static const transfer_primitives late_transfers = {pinned_buffer, is_pinned,       copy_lines, record,    wait_event,
                                                   has_passed,    seconds_between, finish,     free_bytes};

void use_stand_in(crout_context *context, bool used)
{
    if (!(context = context_or_default(context)))
        return;
    context->stand_in = used ? &own.queue : NULL;
    context->stand_in_transfers = &late_transfers;
    if (!used)
        return;
    /* Each case starts with no memory, so that sanitizers see its sizes and its allocations can fail. */
    scratch_free_all(&own.queue);
    own.queue = (queue){.backend = &cpu_backend, .device = CROUT_CPU, .speeds = H100_SPEEDS};
    for (int i = 0; i < PINNED_BUFFERS; i++) {
        host_release(own.buffers[i].memory);
        own.buffers[i] = (scratch_slot){0};
    }
}

static void unpin_last(void *unused)
{
    (void)unused;
    own.pinned_count--;
}

void pin_for_case(void *memory, size_t bytes)
{
    if (config->device != CROUT_CPU) {
        gpu_pin_for_case(memory, bytes);
        return;
    }
    if (own.pinned_count == MAX_PINNED_RANGES)
        abandon_case("too many ranges are pinned");
    own.pinned[own.pinned_count++] = (scratch_slot){.memory = memory, .bytes = bytes};
    at_case_end(unpin_last, NULL);
}

/* A queue's scratch memory. queue.h declares these functions. */
#include "backend/backend.h"
#include "base/memory.h"

typedef struct retired_slot {
    scratch_slot slot;
    stream_role stream;
    struct retired_slot *next;
} retired_slot;

enum { PRODUCT_SLOT = SCRATCH_DEPTH - 1 };

static void free_slot(queue *q, scratch_slot *slot, stream_role stream)
{
    if (slot->is_borrowed)
        q->backend->runtime->give_back(q, slot->memory, slot->bytes, stream);
    else if (slot->memory)
        q->backend->runtime->release(q, slot->memory);
    q->scratch.borrowed_count -= slot->is_borrowed;
    q->scratch.held -= slot->bytes;
    *slot = (scratch_slot){0};
}

static void free_retired_slots(queue *q)
{
    for (retired_slot *retired; (retired = q->scratch.retired); host_release(retired)) {
        q->scratch.retired = retired->next;
        free_slot(q, &retired->slot, retired->stream);
    }
}

/* A graph's memory is never freed before the graph, whose earlier launches point to it. A side stream keeps what it
 * has borrowed until the call ends, since giving that back would hold up the main stream. */
static bool vacate(queue *q, scratch_slot *slot)
{
    bool is_kept = q->capturing || (slot->is_borrowed && q->stream != STREAM_MAIN && !q->scratch.limit);
    if (!slot->memory || !is_kept) {
        free_slot(q, slot, q->stream);
        return true;
    }
    retired_slot *retired = host_allocate(sizeof *retired);
    if (!retired)
        return false;
    *retired = (retired_slot){*slot, q->stream, q->scratch.retired};
    q->scratch.retired = retired;
    *slot = (scratch_slot){0};
    return true;
}

/* Returns whether there was anything to free. */
static bool free_idle_slots(queue *q)
{
    scratch *s = &q->scratch;
    size_t held_before = s->held;
    if (q->capturing)
        return false;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        for (int depth = s->used[stream]; depth < SCRATCH_DEPTH; depth++)
            free_slot(q, &s->slots[stream][depth], stream);
    free_retired_slots(q);
    return s->held < held_before;
}

static void *allocate_within_limit(queue *q, size_t bytes)
{
    const scratch *s = &q->scratch;
    if (s->limit && s->held + bytes > s->limit)
        return NULL;
    return (s->lender ? q->backend->runtime->borrow : q->backend->runtime->allocate)(q, bytes);
}

static bool grow(queue *q, scratch_slot *slot, size_t bytes)
{
    if (!vacate(q, slot))
        return false;
    void *memory = allocate_within_limit(q, bytes);
    if (!memory && free_idle_slots(q))
        memory = allocate_within_limit(q, bytes);
    if (!memory)
        return false;
    *slot = (scratch_slot){memory, bytes, q->scratch.lender != NULL};
    q->scratch.borrowed_count += slot->is_borrowed;
    q->scratch.held += bytes;
    if (q->scratch.peak < q->scratch.held)
        q->scratch.peak = q->scratch.held;
    return true;
}

static size_t bytes_in_use(const scratch *s)
{
    size_t bytes = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        for (int depth = 0; depth < s->used[stream]; depth++)
            bytes += s->slots[stream][depth].bytes;
    return bytes;
}

/* Under a limit, what fits must not depend on what came before, so a large idle slot can't be given to a small need.
 * Puts next in line the smallest idle slot that has from `least` to `most` bytes, or else an empty one. */
static bool line_up_fitting_slot(queue *q, size_t least, size_t most)
{
    scratch_slot *next = &q->scratch.slots[q->stream][q->scratch.used[q->stream]];
    scratch_slot *end = q->scratch.slots[q->stream] + SCRATCH_DEPTH, *fitting = NULL, *smallest = next;
    for (scratch_slot *slot = next; slot < end; slot++) {
        if (slot->bytes >= least && slot->bytes <= most && (!fitting || slot->bytes < fitting->bytes))
            fitting = slot;
        if (slot->bytes < smallest->bytes)
            smallest = slot;
    }
    scratch_slot *chosen = fitting ? fitting : smallest, displaced = *next;
    *next = *chosen;
    *chosen = displaced;
    return fitting || vacate(q, next);
}

static bool make_room(queue *q, scratch_slot *slot, size_t bytes, size_t most)
{
    /* Where outgrown slots are kept, they at least double, which bounds their sum. */
    bool is_kept = q->capturing || (q->scratch.lender && q->stream != STREAM_MAIN);
    if (is_kept && !q->scratch.limit && slot->bytes < bytes && bytes < 2 * slot->bytes)
        (void)grow(q, slot, 2 * slot->bytes < most || most < bytes ? 2 * slot->bytes : most);
    return slot->bytes >= bytes || grow(q, slot, bytes);
}

/* Optional scratch is released again at once, so it may have any slot that is large enough. So may a graph's scratch,
 * since a graph can't free a slot to make room. */
static void *take_slot(queue *q, size_t bytes, bool optional)
{
    scratch *s = &q->scratch;
    int *used = &s->used[q->stream];
    if (!queue_ok(q) || *used == PRODUCT_SLOT || bytes > PTRDIFF_MAX / 2)
        return NULL;
    scratch_slot *slot = &s->slots[q->stream][*used];
    bytes = (size_t)round_up(larger((int64_t)bytes, 1), SLOT_STEP);
    size_t most = optional || q->capturing ? SIZE_MAX : bytes;
    if (s->limit && (bytes_in_use(s) + bytes > s->limit || !line_up_fitting_slot(q, bytes, most)))
        return NULL;
    if (!make_room(q, slot, bytes, SIZE_MAX))
        return NULL;
    ++*used;
    return slot->memory;
}

void *scratch_try(queue *q, size_t bytes)
{
    return take_slot(q, bytes, true);
}

void *scratch_for_product(queue *q, size_t bytes, size_t most)
{
    scratch *s = &q->scratch;
    if (s->limit) {
        int mark = scratch_mark(q);
        void *memory = scratch_try(q, bytes);
        scratch_release(q, mark);
        return memory;
    }
    /* A refusal frees every idle slot and waits for the device, so it is risked only once for a size. */
    scratch_slot *slot = &s->slots[q->stream][PRODUCT_SLOT];
    bytes = (size_t)round_up((int64_t)bytes, SLOT_STEP);
    if (!queue_ok(q) || (s->refused && bytes >= s->refused && bytes > slot->bytes))
        return NULL;
    if (make_room(q, slot, bytes, most))
        return slot->memory;
    s->refused = bytes;
    return NULL;
}

void *scratch_take(queue *q, size_t bytes)
{
    void *memory = take_slot(q, bytes, false);
    if (memory)
        return memory;
    const scratch *s = &q->scratch;
    size_t needed = bytes_in_use(s) + bytes;
    if (s->limit && needed + SLOT_STEP > s->limit)
        queue_fail(q, CROUT_NO_MEMORY, "the work needs at least %zu bytes of GPU memory, but the limit is set to %zu",
                   needed, s->limit);
    else
        queue_fail(q, CROUT_NO_MEMORY, "not enough %s memory for %zu more bytes of working space",
                   q->device == CROUT_CPU ? "host" : "GPU", bytes);
    return NULL;
}

view scratch_view(queue *q, view shape)
{
    shape.device = q->device;
    if (is_empty(shape))
        return shape;
    size_t bytes = 0;
    if (__builtin_mul_overflow(shape.batch_stride, shape.count, &bytes) ||
        __builtin_mul_overflow(bytes, entry_bytes(shape.type), &bytes))
        bytes = PTRDIFF_MAX;
    shape.data = scratch_take(q, bytes);
    if (!shape.data)
        shape.count = 0;
    return shape;
}

int scratch_mark(const queue *q)
{
    return q->scratch.used[q->stream];
}

void scratch_release(queue *q, int mark)
{
    q->scratch.used[q->stream] = mark;
}

void scratch_trim(queue *q)
{
    (void)free_idle_slots(q);
}

void scratch_end_call(queue *q)
{
    scratch *s = &q->scratch;
    scratch_release(q, 0);
    if (s->borrowed_count > 0)
        free_retired_slots(q);
    for (int depth = 0; depth < SCRATCH_DEPTH && s->borrowed_count > 0; depth++)
        for (int stream = 0; stream < STREAM_COUNT; stream++)
            if (s->slots[stream][depth].is_borrowed)
                free_slot(q, &s->slots[stream][depth], stream);
    s->lender = NULL;
}

void scratch_free_all(queue *q)
{
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        for (int depth = 0; depth < SCRATCH_DEPTH; depth++)
            free_slot(q, &q->scratch.slots[stream][depth], stream);
    free_retired_slots(q);
}

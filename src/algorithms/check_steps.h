/* backend/checks.h's primitives as steps, and the records that they work on. */
#ifndef CROUT_ALGORITHMS_CHECK_STEPS_H
#define CROUT_ALGORITHMS_CHECK_STEPS_H

#include "algorithms/steps.h"
#include "checking/device/task.h"

static inline scale_exponents unscaled(void)
{
    return (scale_exponents){nothing(), nothing()};
}

static inline view records_shape(size_t record_bytes, int64_t each_member, int64_t count)
{
    return shaped(CROUT_I32, (int64_t)(record_bytes / sizeof(int32_t)), each_member, count, false);
}

static inline view scratch_records(queue *q, size_t record_bytes, int64_t each_member, int64_t count)
{
    return scratch_view(q, records_shape(record_bytes, each_member, count));
}

/* The 32-bit field at this byte offset of each record. */
static inline view record_field(view records, size_t offset)
{
    int64_t word = (int64_t)(offset / sizeof(int32_t));
    return row_range(records, word, word + 1);
}

/* The extent of a task that has one block for each member, whose threads share this many rows. */
static inline view each_member(int64_t rows, int64_t count)
{
    return shaped(CROUT_I32, rows, 1, count, false);
}

static inline void run_task(queue *q, task *t, task_kind kind)
{
    t->kind = kind;
    if (has_work(q, t->extent))
        q->backend->checks->run(q, t);
}

/* A new column with a reduction of each row. */
static inline view reduce_rows(queue *q, row_reduction kind, view a, scale_exponents s)
{
    view out = scratch_view(q, shaped(CROUT_F64, a.rows, 1, a.count, false));
    if (has_work(q, a))
        q->backend->checks->reduce_rows(q, out, kind, a, s);
    return out;
}

/* Reduces the rows of `a`, and runs a task on the outcome. */
static inline void reduce_rows_for_task(queue *q, task t, task_kind kind, row_reduction what, view a,
                                        scale_exponents by)
{
    int mark = scratch_mark(q);
    t.extent = t.reductions = reduce_rows(q, what, a, by);
    run_task(q, &t, kind);
    scratch_release(q, mark);
}

static inline void rescale(queue *q, view out, view in, scale_exponents s)
{
    if (has_work(q, out))
        q->backend->checks->rescale(q, out, in, s, false);
}

static inline void take_sizes(queue *q, view out, view in, scale_exponents s)
{
    if (has_work(q, out))
        q->backend->checks->rescale(q, out, in, s, true);
}

/* Flags for task.settled. They are NULL if the queue has failed. */
static inline int32_t *scratch_flags(queue *q, int count)
{
    view flags = scratch_integers(q, count, 1, 1);
    fill(q, flags, 1);
    return flags.data;
}

/* Waits for the device to get this far. True on a failed queue. */
static inline bool flag_is_set(queue *q, const int32_t *flag)
{
    int32_t value = 1;
    if (queue_ok(q))
        q->backend->runtime->read_back(q, &value, flag, sizeof value);
    return value != 0;
}

/* Whether a step may read a flag on the host. */
static inline bool may_wait(const queue *q)
{
    return q->waits || q->device == CROUT_CPU;
}

/* Whether the steps that a set flag would spare must be queued. Where the host may not wait for the answer, they always
 * are, and learn of it through q->skip. */
static inline bool is_needed(queue *q, const int32_t *settled)
{
    if (may_wait(q))
        return !flag_is_set(q, settled);
    q->skip = settled;
    return true;
}

/* Runs a task that decides whether the iteration goes on, and returns whether its next steps must be queued. */
static inline bool run_deciding_task(queue *q, task *t, task_kind kind)
{
    run_task(q, t, kind);
    return queue_ok(q) && is_needed(q, t->settled++);
}

#endif

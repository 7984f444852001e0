/* The back end's primitives as steps that do nothing on an empty view or a failed queue. */
#ifndef CROUT_ALGORITHMS_STEPS_H
#define CROUT_ALGORITHMS_STEPS_H

#include "backend/backend.h"

static inline bool has_work(const queue *q, view a)
{
    return queue_ok(q) && !is_empty(a);
}

static inline view nothing(void)
{
    return shaped(CROUT_I32, 0, 0, 0, false);
}

/* A block size, as tests may have shrunk it. */
static inline int64_t block_size(const queue *q, int64_t tuned)
{
    return q->settings.shrunk_block ? smaller(tuned, q->settings.shrunk_block) : tuned;
}

/* Whether the back end's fast paths may be offered work on `a`. */
static inline bool may_take_fast_path(const queue *q, view a)
{
    return has_work(q, a) && !q->settings.shrunk_block;
}

static inline void fill(queue *q, view out, double value)
{
    if (has_work(q, out))
        q->backend->elementwise->fill(q, out, real_scalar(value));
}

static inline void fill_identity(queue *q, view out)
{
    fill(q, out, 0);
    fill(q, diagonal(out), 1);
}

static inline void copy(queue *q, view out, view in)
{
    if (has_work(q, out) && (is_conjugated(in) || !same_entries(out, in)))
        q->backend->elementwise->copy(q, out, in);
}

static inline void copy_lower(queue *q, view out, view in, upper_part upper)
{
    if (is_conjugated(in) && same_entries(out, in)) {
        copy(q, out, in);
        in = out;
    }
    if (has_work(q, out))
        q->backend->elementwise->copy_lower(q, out, in, upper);
}

/* out = alpha a + beta b. An operand whose factor is 0 is not read. */
static inline void add(queue *q, view out, scalar alpha, view a, scalar beta, view b)
{
    bool uses_a = !scalar_equals(alpha, 0), uses_b = !scalar_equals(beta, 0);
    if (!uses_a && !uses_b)
        fill(q, out, 0);
    else if (has_work(q, out))
        q->backend->elementwise->add(q, out, uses_a ? alpha : beta, uses_a ? a : b, uses_a ? beta : alpha,
                                     uses_a ? b : a);
}

/* out = alpha a */
static inline void scale(queue *q, view out, scalar alpha, view a)
{
    if (scalar_equals(alpha, 1))
        copy(q, out, a);
    else
        add(q, out, alpha, a, real_scalar(0), a);
}

/* With nothing() for the order, this is a copy. */
static inline void permute_rows(queue *q, view out, view in, view order, bool backwards)
{
    if (is_empty(order))
        copy(q, out, in);
    else if (has_work(q, out))
        q->backend->lu->permute_rows(q, out, in, order, backwards);
}

static inline view scratch_copy(queue *q, view a)
{
    view made = scratch_view(q, padded(shaped_like(a)));
    copy(q, made, a);
    return made;
}

static inline view scratch_integers(queue *q, int64_t rows, int64_t cols, int64_t count)
{
    return scratch_view(q, shaped(CROUT_I32, rows, cols, count, false));
}

/* One finding a member, with nothing found yet. */
static inline view scratch_findings(queue *q, int64_t count)
{
    view findings = scratch_integers(q, 1, 1, count);
    fill(q, findings, FOUND_NOTHING);
    return findings;
}

static inline void inspect(queue *q, view a, inspection kind, view findings)
{
    if (has_work(q, a))
        q->backend->checks->inspect(q, a, kind, findings);
}

static inline void conclude(queue *q, view findings, view result, verdict_sink sink)
{
    if (has_work(q, findings))
        q->backend->checks->conclude(q, findings, result, sink);
}

#endif

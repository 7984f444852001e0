#include "algorithms/norms.h"

#include "algorithms/check_steps.h"

enum {
    RUN_BYTES = 64 << 10,
    /* A few members whose rows are too few to share among a device have each row summed in parts. */
    ROW_PART = 4096,
    MIN_WHOLE_ROWS = 1024,
    MAX_MEMBERS_IN_PARTS = 8
};

/* The same entries in the order of memory, as one column if they are evenly spaced. */
static view in_memory_order(view a)
{
    a = runs_along_rows(a) ? transposed(a) : a;
    a = a.row_stride < 0 ? rows_reversed(a) : a;
    return a.col_stride == a.rows * a.row_stride ? block(a, 0, 0, a.rows * a.cols, 1) : a;
}

/* Such a norm is that of the norms of its runs. */
static void entrywise_norm(queue *q, crout_norm_kind kind, view a, view out)
{
    int64_t runs = divide_up(a.rows * a.cols * entry_bytes(a.type), RUN_BYTES);
    view norms = runs > 1 ? scratch_view(q, shaped(CROUT_F64, runs, 1, a.count, false)) : out;
    if (has_work(q, a))
        q->backend->checks->measure_runs(q, norms, kind, in_memory_order(a));
    if (runs > 1)
        entrywise_norm(q, kind, norms, out);
}

/* The parts of one member's rows form a batch, and their sums the columns of `sums`. The last part is the remainder. */
static void sum_rows_in_parts(queue *q, view sums, view a)
{
    view parts = col_range(a, 0, ROW_PART), out = col_range(sums, 0, 1);
    parts.count = out.count = sums.cols - 1;
    parts.batch_stride = ROW_PART * a.col_stride;
    out.batch_stride = sums.col_stride;
    q->backend->checks->reduce_rows(q, out, REDUCE_SUM, parts, unscaled());
    if (queue_ok(q))
        q->backend->checks->reduce_rows(q, col_range(sums, parts.count, sums.cols), REDUCE_SUM,
                                        col_range(a, parts.count * ROW_PART, a.cols), unscaled());
}

static view row_sums(queue *q, view a)
{
    if (a.cols <= 2L * ROW_PART || a.rows * a.count >= MIN_WHOLE_ROWS || a.count > MAX_MEMBERS_IN_PARTS)
        return reduce_rows(q, REDUCE_SUM, a, unscaled());
    view sums = scratch_view(q, shaped(CROUT_F64, a.rows, divide_up(a.cols, ROW_PART), a.count, false));
    for (int64_t member = 0; member < a.count && queue_ok(q); member++)
        sum_rows_in_parts(q, members(sums, member, 1), members(a, member, 1));
    return row_sums(q, sums);
}

void matrix_norm(queue *q, crout_norm_kind kind, view a, view out)
{
    if (is_empty(a))
        fill(q, out, 0);
    else if (kind == CROUT_NORM_FROBENIUS || kind == CROUT_NORM_MAX)
        entrywise_norm(q, kind, a, out);
    else
        entrywise_norm(q, CROUT_NORM_MAX, row_sums(q, kind == CROUT_NORM_ONE ? transposed(a) : a), out);
}

/* Right-looking Cholesky in blocks, each of which is halved down to the back end's panels.
 *
 * A panel is mostly latency and the trailing update is all throughput. So with look-ahead, the urgent stream factors
 * the next block while the main stream updates the columns beyond it. */
#include "algorithms/cholesky/cholesky.h"

#include "algorithms/product.h"
#include "algorithms/progress.h"

enum { NEXT_BLOCK_READY, BLOCK_FACTORED };

double cholesky_operation_count(view a)
{
    return operation_count(a, a.rows, a.cols, a.cols) / 2 - operation_count(a, a.cols, a.cols, a.cols) / 3;
}

static void factor_panel(queue *q, view l, view a)
{
    if (!queue_ok(q))
        return;
    q->backend->cholesky->factor_panel(q, l, a);
    advance(q, cholesky_operation_count(l));
}

/* The columns from `first` up to `end`, from the diagonal down. */
static view trapezoid(view a, int64_t first, int64_t end)
{
    return block(a, first, first, a.rows - first, end - first);
}

/* Applies the factored columns from `done` up to `done_end` to those from `first` up to `end`. */
static void update(queue *q, view a, int64_t done, int64_t done_end, int64_t first, int64_t end)
{
    view factored_rows = block(a, first, done, a.rows - first, done_end - done);
    multiply_lower(q, trapezoid(a, first, end), real_scalar(-1), factored_rows,
                   adjoint(row_range(factored_rows, 0, end - first)), real_scalar(1));
}

static void factor_by_halves(queue *q, view a, int64_t panel)
{
    if (a.cols <= panel) {
        factor_panel(q, a, a);
        return;
    }
    int64_t half = round_up(a.cols / 2, panel);
    factor_by_halves(q, trapezoid(a, 0, half), panel);
    update(q, a, 0, half, half, a.cols);
    factor_by_halves(q, trapezoid(a, half, a.cols), panel);
}

/* Applies the block from `done` up to `first` to all the later columns, and factors those up to `end` meanwhile. */
static void update_and_look_ahead(queue *q, view a, int64_t done, int64_t first, int64_t end, int64_t panel)
{
    const runtime_primitives *runtime = q->backend->runtime;
    bool were_busy = q->streams_busy;
    update(q, a, done, first, first, end);
    runtime->signal(q, NEXT_BLOCK_READY);

    q->streams_busy = true;
    q->stream = STREAM_URGENT;
    runtime->await(q, NEXT_BLOCK_READY);
    factor_by_halves(q, trapezoid(a, first, end), panel);
    runtime->signal(q, BLOCK_FACTORED);

    q->stream = STREAM_MAIN;
    update(q, a, done, first, end, a.cols);
    runtime->await(q, BLOCK_FACTORED);
    q->streams_busy = were_busy;
}

static void factor_in_blocks(queue *q, view a, cholesky_tuning tuning)
{
    int64_t done = 0, first = smaller(tuning.outer_block, a.cols);
    factor_by_halves(q, trapezoid(a, 0, first), tuning.panel);
    while (first < a.cols && queue_ok(q)) {
        bool is_last = a.cols - first <= tuning.last_panel;
        int64_t end = is_last ? a.cols : smaller(first + tuning.outer_block, a.cols);
        if (tuning.looks_ahead && end < a.cols) {
            update_and_look_ahead(q, a, done, first, end, tuning.panel);
        } else {
            update(q, a, done, first, first, a.cols);
            factor_by_halves(q, trapezoid(a, first, end), is_last ? tuning.last_panel : tuning.panel);
        }
        done = first;
        first = end;
    }
}

static cholesky_tuning tuning_for(queue *q, view a)
{
    int64_t shrunk = q->settings.shrunk_block;
    return shrunk ? (cholesky_tuning){3 * shrunk, shrunk, 2 * shrunk, a.count == 1} : q->backend->cholesky->tune(q, a);
}

void factor_definite(queue *q, view l, view a)
{
    if (!has_work(q, l))
        return;
    cholesky_tuning tuning = tuning_for(q, l);
    if (l.cols > tuning.last_panel || (is_conjugated(a) && same_entries(l, a))) {
        copy_lower(q, l, a, UPPER_ZEROS);
        a = l;
    }
    if (l.cols > tuning.last_panel)
        factor_in_blocks(q, l, tuning);
    else
        factor_panel(q, l, a);
}

void cholesky(queue *q, view a, view l, verdict_sink sink)
{
    if (may_take_fast_path(q, l) && q->backend->cholesky->fast_cholesky(q, a, l, sink))
        return;
    view findings = scratch_findings(q, l.count);
    factor_definite(q, l, a);
    inspect(q, l, INSPECT_NEW_CHOLESKY, findings);
    conclude(q, findings, l, sink);
}

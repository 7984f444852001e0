/* Right-looking Householder QR, in panels within blocks.
 *
 * A panel is mostly latency and the trailing update is all throughput. So with look-ahead, the urgent stream factors
 * the next block while the main stream updates the columns beyond it. */
#include "algorithms/product.h"
#include "algorithms/progress.h"
#include "algorithms/qr/qr.h"
#include "algorithms/qr/reflectors.h"

enum { NEXT_BLOCK_READY, BLOCK_FACTORED };

double qr_operation_count(view a)
{
    int64_t k = smaller(a.rows, a.cols);
    return operation_count(a, larger(a.rows, a.cols), k, k) - operation_count(a, k, k, k) / 3;
}

view qr_shape(queue *q, view a)
{
    return padded(shaped(a.type, a.rows, a.cols, a.count, !is_empty(a) && q->backend->qr->tune(q, a).by_rows));
}

/* The columns from `first` up to `end`, from row `top` down. */
static view columns_below(view a, int64_t top, int64_t first, int64_t end)
{
    return block(a, top, first, a.rows - top, end - first);
}

static bool factor_by_fast_path(queue *q, view packed, view tau, view a, verdict_sink sink)
{
    return may_take_fast_path(q, tau) && q->backend->qr->fast_qr(q, a, packed, tau, sink);
}

/* Factors the columns from `first` up to `end`. Returns their reflectors, with T only if more columns follow. */
static block_reflector factor_block(queue *q, view whole, view all_tau, int64_t first, int64_t end,
                                    block_reflector room)
{
    view a = columns_below(whole, first, first, end), tau = row_range(all_tau, first, end);
    block_reflector h = part_of_reflector(room, 0, a.rows, a.cols);
    int64_t width = block_size(q, q->backend->qr->panel_width(q, a));
    bool needs_t = a.cols > width && end < whole.cols;
    if (needs_t)
        fill(q, row_range(h.v, 0, a.cols), 0);
    for (int64_t done = 0; done < a.cols && queue_ok(q); done += width) {
        view panel = columns_below(a, done, done, smaller(done + width, a.cols));
        block_reflector own = part_of_reflector(h, done, panel.rows, panel.cols);
        q->backend->qr->factor_panel(q, panel, row_range(tau, done, done + panel.cols), own);
        advance(q, qr_operation_count(panel));
        reflect(q, own, true, columns_below(a, done, done + panel.cols, a.cols));
    }
    if (needs_t)
        form_t(q, h, tau);
    return h;
}

/* Applies H to all the columns from `first` on, and meanwhile factors those up to `end`. Returns their reflectors. */
static block_reflector update_and_look_ahead(queue *q, view a, view tau, block_reflector h, int64_t first, int64_t end,
                                             block_reflector room)
{
    const runtime_primitives *runtime = q->backend->runtime;
    int64_t top = a.rows - h.v.rows;
    bool were_busy = q->streams_busy;
    reflect(q, h, true, columns_below(a, top, first, end));
    runtime->signal(q, NEXT_BLOCK_READY);

    q->streams_busy = true;
    q->stream = STREAM_URGENT;
    runtime->await(q, NEXT_BLOCK_READY);
    block_reflector next = factor_block(q, a, tau, first, end, room);
    runtime->signal(q, BLOCK_FACTORED);

    q->stream = STREAM_MAIN;
    reflect(q, h, true, columns_below(a, top, end, a.cols));
    runtime->await(q, BLOCK_FACTORED);
    q->streams_busy = were_busy;
    return next;
}

static void factor_in_blocks(queue *q, view a, view tau)
{
    qr_tuning tuning = qr_tuning_for(q, a, tau.rows);
    int64_t width = tuning.outer_block;
    block_reflector rooms[2];
    rooms[0] = scratch_reflector(q, a, tuning);
    rooms[1] = tuning.looks_ahead ? scratch_reflector(q, a, tuning) : rooms[0];
    block_reflector h = factor_block(q, a, tau, 0, width, rooms[0]);
    int64_t first = width;
    while (first < tau.rows && queue_ok(q)) {
        int64_t end = smaller(first + width, tau.rows);
        block_reflector room = rooms[first / width % 2];
        if (tuning.looks_ahead && end < tau.rows) {
            h = update_and_look_ahead(q, a, tau, h, first, end, room);
        } else {
            view rest = columns_below(a, first, first, a.cols);
            reflect(q, h, true, columns_below(a, first - width, first, a.cols));
            if (factor_by_fast_path(q, rest, row_range(tau, first, tau.rows), rest, (verdict_sink){0}))
                return;
            h = factor_block(q, a, tau, first, end, room);
        }
        first = end;
    }
    reflect(q, h, true, columns_below(a, a.rows - h.v.rows, tau.rows, a.cols));
}

static void factor_copy_in_blocks(queue *q, view packed, view tau, view a)
{
    int mark = scratch_mark(q);
    copy(q, packed, a);
    if (has_work(q, tau))
        factor_in_blocks(q, packed, tau);
    scratch_release(q, mark);
}

void factor_qr(queue *q, view packed, view tau, view a)
{
    if (!factor_by_fast_path(q, packed, tau, a, (verdict_sink){0}))
        factor_copy_in_blocks(q, packed, tau, a);
}

void qr(queue *q, view a, view packed, view tau, verdict_sink sink)
{
    if (factor_by_fast_path(q, packed, tau, a, sink))
        return;
    view findings = scratch_findings(q, a.count);
    factor_copy_in_blocks(q, packed, tau, a);
    inspect(q, packed, INSPECT_RESULT, findings);
    conclude(q, findings, nothing(), sink);
}

void explicit_qr(queue *q, view a, view unitary, view r, verdict_sink sink)
{
    view packed = scratch_view(q, qr_shape(q, a)), tau = scratch_view(q, tau_shape(a));
    qr(q, a, packed, tau, sink);
    copy_lower(q, transposed(row_range(r, 0, tau.rows)), transposed(row_range(packed, 0, tau.rows)), UPPER_ZEROS);
    fill(q, row_range(r, tau.rows, r.rows), 0);
    form_q(q, packed, tau, unitary);
}

/* The R factors of a tall matrix's leaves, stacked, have the same R as the matrix (TSQR). That reads A only once. */
view triangulate(queue *q, view a, view b)
{
    view both = a;
    both.cols += b.cols;
    int64_t leaf = has_work(q, a) && a.rows > both.cols ? q->backend->qr->leaf_rows(q, a, b) : 0;
    if (leaf > 0)
        both.rows = divide_up(a.rows, leaf) * both.cols;
    both = scratch_view(q, leaf > 0 ? shaped(a.type, both.rows, both.cols, a.count, false) : qr_shape(q, both));
    view left = col_range(both, 0, a.cols), right = col_range(both, a.cols, both.cols);
    if (leaf > 0 && queue_ok(q)) {
        q->backend->qr->reduce_leaves(q, both, a, b);
        return both.rows == both.cols ? both : triangulate(q, left, right);
    }
    int mark = scratch_mark(q);
    copy(q, left, a);
    copy(q, right, b);
    factor_qr(q, both, scratch_view(q, tau_shape(a)), both);
    scratch_release(q, mark);
    return both;
}

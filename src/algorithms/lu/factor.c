/* Right-looking LU in blocks within blocks, with look-ahead.
 *
 * Factoring a column is all latency and updating the trailing matrix is all throughput, so they run side by side:
 *   the urgent stream factors an outer block, strip by strip;
 *   the soon stream brings the next outer block up to date with it;
 *   the main stream does the same for everything else.
 * On the CPU the three simply take turns. */
#include "algorithms/lu/elimination.h"

#include "algorithms/product.h"
#include "algorithms/progress.h"
#include "algorithms/triangular.h"

enum { BLOCK_FACTORED, MOVES_COMPOSED, NEXT_BLOCK_READY, NEXT_BLOCK_RESUMED, TRAILING_READY };

/* A matrix of no more leaves than this gains less from inverting U beside its panels than the streams cost. */
enum { MIN_OVERLAPPED_LEAVES = 4 };

/* The panels of about one part in so many of the last block hide what is still to be done to the rows above them. */
enum { LAST_BLOCK_PARTS = 8 };

/* The identity on its way to the inverse of U, of which the columns before `end` are finished. */
typedef struct upper_inverse {
    view x;
    int64_t end;
} upper_inverse;

static const span no_columns = {0, 0};

static lu_tuning tuning_from(queue *q, view a, int64_t column)
{
    int64_t shrunk = q->settings.shrunk_block;
    if (shrunk)
        return (lu_tuning){5 * shrunk, 2 * shrunk, true, a.count == 1, 3 * shrunk};
    return q->backend->lu->tune(q, split_diagonal(a, column).bottom_right);
}

static stage stage_from(const elimination *e, int64_t first)
{
    span pivotal = {0, e->pivots.rows};
    if (first == pivotal.end)
        return (stage){{first, first}, first};
    lu_tuning tuning = tuning_from(e->q, e->a, first);
    /* The inverse of U relies on look-ahead, which a wider first block could rule out. */
    bool is_special = first == 0 && tuning.first_block && !e->inverse;
    span columns = span_within(pivotal, first, is_special ? tuning.first_block : tuning.outer_block);
    int64_t next_strip = columns.end < pivotal.end ? tuning_from(e->q, e->a, columns.end).inner_block : 0;
    return (stage){columns, smaller(columns.end + next_strip, pivotal.end)};
}

/* Takes the solve of X U = I up to column `end`, in the main stream. U's rows up to there are final after `event`. */
static void extend_upper_inverse(const elimination *e, int64_t end, int event)
{
    queue *q = e->q;
    stream_role before = q->stream;
    int64_t first = e->inverse->end;
    view x = row_range(e->inverse->x, 0, end), u = row_range(e->a, first, end), solved = col_range(x, first, end);
    q->stream = STREAM_MAIN;
    q->backend->runtime->await(q, event);
    substitute(q, CROUT_UPPER | CROUT_RIGHT, col_range(u, first, end), solved);
    subtract_product(q, col_range(x, end, x.cols), solved, col_range(u, end, u.cols));
    q->stream = before;
    e->inverse->end = end;
}

/* Brings the rest of the stage up to date with one of its strips. */
static void apply_strip(const elimination *e, stage s, span strip)
{
    queue *q = e->q;
    span rest = {strip.end, s.reach};
    update_rows(e, strip, moves_of(e, strip), (span){s.columns.first, strip.first}, rest);
    if (q->streams_busy && strip.end == s.columns.end)
        q->backend->runtime->signal(q, BLOCK_FACTORED);
    update_below(e, strip, rest);
}

static span first_strip(const elimination *e, stage s)
{
    return span_within(s.columns, s.columns.first, tuning_from(e->q, e->a, s.columns.first).inner_block);
}

static void factor_first_strip(const elimination *e, stage s)
{
    span strip = first_strip(e, s);
    factor_strip(e, strip, moves_of(e, strip));
}

/* Exchanges the first rows of a square part of A with as many columns, if A is factored as its transpose. */
static void turn(const elimination *e, view square, int64_t lines)
{
    if (e->is_turned && lines > 0 && queue_ok(e->q))
        e->q->backend->elementwise->transpose(e->q, square, lines);
}

/* The columns before a stage that need its swaps. */
static span earlier_columns(const elimination *e, stage s)
{
    return e->use == FOR_ANY_USE ? (span){0, s.columns.first} : no_columns;
}

/* Finishes the rows above `end` in the main stream, beside the last panels. Nothing reads those rows any more. */
static void finish_rows(const elimination *e, stage s, int64_t end)
{
    queue *q = e->q;
    span done = {s.columns.first, end};
    view moves = row_range(e->block_moves, done.first, done.end);
    q->backend->runtime->signal(q, BLOCK_FACTORED);
    q->stream = STREAM_MAIN;
    q->backend->runtime->await(q, BLOCK_FACTORED);
    if (width(earlier_columns(e, s)) > 0) {
        compose_moves(e, done, moves);
        update_rows(e, done, moves, earlier_columns(e, s), no_columns);
    }
    turn(e, split_diagonal(e->a, end).top_left, end);
    q->stream = STREAM_URGENT;
}

/* Factors a block whose first strip is done. Returns how many of A's rows it has finished altogether. */
static int64_t factor_block(const elimination *e, stage s)
{
    queue *q = e->q;
    int64_t finished = 0;
    for (span strip = first_strip(e, s); width(strip) > 0;) {
        bool is_last = strip.end == s.columns.end;
        span next = span_within(s.columns, strip.end, is_last ? 0 : tuning_from(q, e->a, strip.end).inner_block);
        bool is_fused = apply_and_factor(e, s, strip, next);
        if (!is_fused)
            apply_strip(e, s, strip);
        /* The last block can be wide, and its rows of U reach the edge at once. */
        if (e->inverse && s.columns.end == e->a.cols &&
            (is_last || strip.end - e->inverse->end >= leaf_size(q, e->a.type))) {
            q->backend->runtime->signal(q, BLOCK_FACTORED);
            extend_upper_inverse(e, strip.end, BLOCK_FACTORED);
        }
        bool nears_end = s.columns.end == e->a.cols && LAST_BLOCK_PARTS * (s.columns.end - next.end) < width(s.columns);
        if (e->looks_ahead && nears_end && !finished && !is_last) {
            finished = strip.end;
            finish_rows(e, s, finished);
        }
        if (!is_fused && !is_last)
            factor_strip(e, next, moves_of(e, next));
        strip = next;
    }
    return finished;
}

/* Applies the `done` columns of a stage to all the others, and takes the next stage past its first strip. */
static void update_others(const elimination *e, stage s, span done, stage next)
{
    queue *q = e->q;
    view moves = row_range(e->block_moves, done.first, done.end);
    span soon = {s.reach, next.reach}, later = {next.reach, e->a.cols};
    bool has_next = width(next.columns) > 0;
    bool panels_limit = has_next && tuning_from(q, e->a, next.columns.first).has_idle_time;
    if (has_next)
        factor_first_strip(e, next);

    q->stream = STREAM_SOON;
    q->backend->runtime->await(q, BLOCK_FACTORED);
    compose_moves(e, done, moves);
    q->backend->runtime->signal(q, MOVES_COMPOSED);
    q->backend->runtime->await(q, TRAILING_READY);
    update_rows(e, done, moves, no_columns, soon);
    update_below(e, done, soon);
    q->backend->runtime->signal(q, NEXT_BLOCK_READY);

    q->stream = STREAM_URGENT;
    q->backend->runtime->await(q, NEXT_BLOCK_READY);
    q->backend->runtime->signal(q, NEXT_BLOCK_RESUMED);

    q->stream = STREAM_MAIN;
    q->backend->runtime->await(q, MOVES_COMPOSED);
    update_rows(e, done, moves, earlier_columns(e, s), later);
    /* Where panels are the limit, the next one goes first, or it would have to wait for the product to make room. */
    if (panels_limit)
        q->backend->runtime->await(q, NEXT_BLOCK_RESUMED);
    update_below(e, done, later);
    q->backend->runtime->signal(q, TRAILING_READY);
}

static void factor_with_look_ahead(const elimination *e, stage s)
{
    queue *q = e->q;
    bool were_busy = q->streams_busy;
    q->streams_busy = true;
    turn(e, e->a, s.reach);
    q->backend->runtime->signal(q, TRAILING_READY);
    q->stream = STREAM_URGENT;
    q->backend->runtime->await(q, TRAILING_READY);
    factor_first_strip(e, s);

    q->stream = STREAM_MAIN;
    turn(e, split_diagonal(e->a, s.reach).bottom_right, e->a.cols - s.reach);
    q->backend->runtime->signal(q, TRAILING_READY);
    if (e->inverse)
        fill_identity(q, e->inverse->x);

    int64_t finished = 0;
    while (width(s.columns) > 0) {
        stage next = stage_from(e, s.columns.end);
        q->stream = STREAM_URGENT;
        finished = factor_block(e, s);
        update_others(e, s, (span){larger(s.columns.first, finished), s.columns.end}, next);
        if (e->inverse && e->inverse->end < s.columns.end)
            extend_upper_inverse(e, s.columns.end, NEXT_BLOCK_READY);
        s = next;
    }
    q->backend->runtime->await(q, NEXT_BLOCK_RESUMED); /* joins both of the other streams */
    turn(e, reversed(e->a), e->a.cols - finished);
    q->streams_busy = were_busy;
}

static void factor_in_blocks(queue *q, view a, view pivots, factor_use use, upper_inverse *inverse, bool is_turned)
{
    int mark = scratch_mark(q);
    elimination e = {q,    a,   pivots,  nothing(), scratch_integers(q, pivots.rows, 2, a.count),
                     NULL, use, inverse, is_turned, false};
    stage first = stage_from(&e, 0);
    e.looks_ahead = first.columns.end != a.cols || inverse;
    if (e.looks_ahead)
        e.block_moves = scratch_integers(q, pivots.rows, 2, a.count);
    if (queue_ok(q))
        e.mailbox = q->backend->lu->take_mailbox(q, a);
    if (e.looks_ahead) {
        factor_with_look_ahead(&e, first);
    } else {
        turn(&e, a, a.cols);
        factor_first_strip(&e, first);
        factor_block(&e, first);
        turn(&e, a, a.cols);
    }
    scratch_release(q, mark);
}

double lu_operation_count(view a)
{
    int64_t k = smaller(a.rows, a.cols);
    return operation_count(a, larger(a.rows, a.cols), k, k) / 2 - operation_count(a, k, k, k) / 6;
}

void factor_in_place(queue *q, view a, view pivots, factor_use use)
{
    if (!has_work(q, a))
        return;
    if (may_take_fast_path(q, a) && !too_long_to_watch(q, lu_operation_count(a)) &&
        q->backend->lu->fast_factor(q, a, pivots)) {
        advance(q, lu_operation_count(a));
    } else {
        bool turns = a.rows == a.cols && !runs_along_rows(a) && tuning_from(q, a, 0).by_rows;
        factor_in_blocks(q, turns ? transposed(a) : a, pivots, use, NULL, turns);
    }
}

/* Up to a few thousand rows, the chain of panels leaves most of a GPU idle, which is room enough to invert U. */
bool factor_and_invert_upper(queue *q, view a, view pivots, view x)
{
    lu_tuning tuning = has_work(q, a) ? tuning_from(q, a, 0) : (lu_tuning){0};
    bool overlaps = tuning.has_idle_time && a.cols > MIN_OVERLAPPED_LEAVES * leaf_size(q, a.type);
    if (overlaps)
        factor_in_blocks(q, a, pivots, FOR_ANY_USE, &(upper_inverse){x, 0}, false);
    return overlaps;
}

void lu(queue *q, view a, view packed, view pivots, verdict_sink sink)
{
    if (may_take_fast_path(q, a) && q->backend->lu->fast_lu(q, a, packed, pivots, sink))
        return;
    view findings = scratch_findings(q, packed.count);
    copy(q, packed, a);
    factor_in_place(q, packed, pivots, FOR_ANY_USE);
    inspect(q, packed, INSPECT_NEW_FACTORS, findings);
    conclude(q, findings, nothing(), sink);
}

/* Right-looking LU in blocks within blocks, with look-ahead.
 *
 * Factoring a column is all latency and updating the trailing matrix is all throughput, so they run side by side:
 *   the urgent stream factors an outer block, strip by strip;
 *   the soon stream brings the next outer block up to date with it;
 *   the main stream does the same for everything else.
 * On the CPU the three simply take turns. */
#include "algorithms/lu/lu.h"

#include "algorithms/product.h"
#include "algorithms/progress.h"
#include "algorithms/triangular.h"

enum { BLOCK_FACTORED, MOVES_COMPOSED, NEXT_BLOCK_READY, TRAILING_READY };

/* A matrix of no more leaves than this gains less from inverting U beside its panels than the streams cost. */
enum { MIN_OVERLAPPED_LEAVES = 4 };

/* The columns from `first` up to `end`. */
typedef struct span {
    int64_t first, end;
} span;

/* An outer block. Its strips also update the next block's first strip, up to `reach`, which can then start at once. */
typedef struct stage {
    span columns;
    int64_t reach;
} stage;

/* The identity on its way to the inverse of U, of which the columns before `end` are finished. */
typedef struct upper_inverse {
    view x;
    int64_t end;
} upper_inverse;

typedef struct elimination {
    queue *q;
    view a, pivots;
    view block_moves, strip_moves;
    void *mailbox;
    factor_use use;
    struct upper_inverse *inverse; /* or NULL */
} elimination;

static const span no_columns = {0, 0};

static int64_t width(span s)
{
    return s.end - s.first;
}

static span span_within(span whole, int64_t first, int64_t step)
{
    return (span){first, smaller(first + step, whole.end)};
}

/* A's entries in `columns`, from `row` down. */
static view below(const elimination *e, int64_t row, span columns)
{
    return block(e->a, row, columns.first, e->a.rows - row, width(columns));
}

/* Gives `left` and `right` the row swaps of the `done` columns, and makes the top of `right` a part of U. */
static void update_rows(const elimination *e, span done, view moves, span left, span right)
{
    queue *q = e->q;
    int64_t depth = width(done);
    view lower = block(e->a, done.first, done.first, depth, depth);
    view parts[] = {below(e, done.first, left), below(e, done.first, right)};
    moves = row_range(moves, 0, depth);

    if (depth <= leaf_size(q, lower.type)) {
        if (has_work(q, parts[0]) || has_work(q, parts[1]))
            q->backend->lu->move_and_solve(q, lower, moves, parts[0], parts[1]);
        return;
    }
    for (int i = 0; i < 2; i++)
        if (has_work(q, parts[i]))
            q->backend->lu->move_rows(q, parts[i], moves);
    substitute(q, CROUT_LOWER | CROUT_UNIT, lower, row_range(parts[1], 0, depth));
}

static void update_below(const elimination *e, span done, span right)
{
    view u = block(e->a, done.first, right.first, width(done), width(right));
    subtract_product(e->q, below(e, done.end, right), below(e, done.end, done), u);
}

static void compose_moves(const elimination *e, span done, view moves)
{
    if (queue_ok(e->q))
        e->q->backend->lu->compose_moves(e->q, row_range(e->pivots, done.first, done.end), done.first,
                                         row_range(moves, 0, width(done)));
}

/* Factors a strip, and touches no other columns. A strip wider than a panel is done in quarters. */
static void factor_strip(const elimination *e, span strip, view moves)
{
    queue *q = e->q;
    view columns = below(e, strip.first, strip);
    if (!queue_ok(q))
        return;
    int64_t panel = block_size(q, q->backend->lu->panel_width(q, columns));
    if (width(strip) <= panel) {
        q->backend->lu->factor_panel(q, columns, row_range(e->pivots, strip.first, strip.end), strip.first,
                                     row_range(moves, 0, width(strip)), e->mailbox);
        return;
    }
    int64_t step = round_up(divide_up(width(strip), 4), panel);
    for (int64_t first = strip.first; first < strip.end; first += step) {
        span part = span_within(strip, first, step), rest = {part.end, strip.end};
        factor_strip(e, part, moves);
        update_rows(e, part, moves, (span){strip.first, part.first}, rest);
        update_below(e, part, rest);
    }
    compose_moves(e, strip, moves);
}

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

static view moves_of(const elimination *e, span strip)
{
    return row_range(e->strip_moves, strip.first, strip.end);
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

/* apply_strip and then factor_strip of the next one, if the back end can do both at once. */
static bool apply_and_factor(const elimination *e, stage s, span done, span next)
{
    panel_step step = {.left = below(e, done.first, (span){s.columns.first, done.first}),
                       .done = below(e, done.first, done),
                       .right = below(e, done.first, (span){done.end, s.reach}),
                       .done_moves = moves_of(e, done),
                       .pivots = row_range(e->pivots, next.first, next.end),
                       .moves = moves_of(e, next),
                       .offset = next.first};
    if (!may_take_fast_path(e->q, step.pivots) || !e->q->backend->lu->fast_panel_step(e->q, &step))
        return false;
    advance(e->q, operation_count(e->a, step.right.rows - width(done), step.right.cols, width(done)));
    return true;
}

static void factor_block(const elimination *e, stage s)
{
    queue *q = e->q;
    span strip = span_within(s.columns, s.columns.first, tuning_from(q, e->a, s.columns.first).inner_block);
    factor_strip(e, strip, moves_of(e, strip));
    if (strip.first > 0)
        q->backend->runtime->await(q, NEXT_BLOCK_READY);
    while (width(strip) > 0) {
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
        if (!is_fused && !is_last)
            factor_strip(e, next, moves_of(e, next));
        strip = next;
    }
}

static void update_others(const elimination *e, stage s, stage next)
{
    queue *q = e->q;
    view moves = row_range(e->block_moves, s.columns.first, s.columns.end);
    span soon = {s.reach, next.reach}, later = {next.reach, e->a.cols};

    q->stream = STREAM_SOON;
    q->backend->runtime->await(q, BLOCK_FACTORED);
    compose_moves(e, s.columns, moves);
    q->backend->runtime->signal(q, MOVES_COMPOSED);
    q->backend->runtime->await(q, TRAILING_READY);
    update_rows(e, s.columns, moves, no_columns, soon);
    update_below(e, s.columns, soon);
    q->backend->runtime->signal(q, NEXT_BLOCK_READY);

    q->stream = STREAM_MAIN;
    q->backend->runtime->await(q, MOVES_COMPOSED);
    update_rows(e, s.columns, moves, e->use == FOR_ANY_USE ? (span){0, s.columns.first} : no_columns, later);
    update_below(e, s.columns, later);
    q->backend->runtime->signal(q, TRAILING_READY);
}

static void factor_with_look_ahead(const elimination *e)
{
    queue *q = e->q;
    bool were_busy = q->streams_busy;
    q->streams_busy = true;
    q->backend->runtime->signal(q, TRAILING_READY);
    if (e->inverse)
        fill_identity(q, e->inverse->x);
    q->stream = STREAM_URGENT;
    q->backend->runtime->await(q, TRAILING_READY);

    for (stage s = stage_from(e, 0); width(s.columns) > 0;) {
        stage next = stage_from(e, s.columns.end);
        q->stream = STREAM_URGENT;
        factor_block(e, s);
        update_others(e, s, next);
        if (e->inverse && e->inverse->end < s.columns.end)
            extend_upper_inverse(e, s.columns.end, NEXT_BLOCK_READY);
        s = next;
    }
    /* The last block has no columns past it in the urgent stream, so this joins both of the others. */
    q->backend->runtime->await(q, NEXT_BLOCK_READY);
    q->streams_busy = were_busy;
}

static void factor_in_blocks(queue *q, view a, view pivots, factor_use use, upper_inverse *inverse)
{
    int mark = scratch_mark(q);
    elimination e = {q, a, pivots, nothing(), scratch_integers(q, pivots.rows, 2, a.count), NULL, use, inverse};
    stage first = stage_from(&e, 0);
    bool looks_ahead = first.columns.end != a.cols || inverse;
    if (looks_ahead)
        e.block_moves = scratch_integers(q, pivots.rows, 2, a.count);
    if (queue_ok(q))
        e.mailbox = q->backend->lu->take_mailbox(q, a);
    if (looks_ahead)
        factor_with_look_ahead(&e);
    else
        factor_block(&e, first);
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
    } else if (a.rows == a.cols && !runs_along_rows(a) && tuning_from(q, a, 0).by_rows) {
        q->backend->elementwise->transpose(q, a);
        factor_in_blocks(q, transposed(a), pivots, use, NULL);
        if (queue_ok(q))
            q->backend->elementwise->transpose(q, a);
    } else {
        factor_in_blocks(q, a, pivots, use, NULL);
    }
}

/* Up to a few thousand rows, the chain of panels leaves most of a GPU idle, which is room enough to invert U. */
bool factor_and_invert_upper(queue *q, view a, view pivots, view x)
{
    lu_tuning tuning = has_work(q, a) ? tuning_from(q, a, 0) : (lu_tuning){0};
    bool overlaps = tuning.has_idle_time && a.cols > MIN_OVERLAPPED_LEAVES * leaf_size(q, a.type);
    if (overlaps)
        factor_in_blocks(q, a, pivots, FOR_ANY_USE, &(upper_inverse){x, 0});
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

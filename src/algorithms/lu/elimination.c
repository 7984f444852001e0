#include "algorithms/lu/elimination.h"

#include "algorithms/product.h"
#include "algorithms/progress.h"
#include "algorithms/triangular.h"

/* A's entries in `columns`, from `row` down. */
static view below(const elimination *e, int64_t row, span columns)
{
    return block(e->a, row, columns.first, e->a.rows - row, width(columns));
}

void update_rows(const elimination *e, span done, view moves, span left, span right)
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

void update_below(const elimination *e, span done, span right)
{
    view u = block(e->a, done.first, right.first, width(done), width(right));
    subtract_product(e->q, below(e, done.end, right), below(e, done.end, done), u);
}

void compose_moves(const elimination *e, span done, view moves)
{
    if (queue_ok(e->q))
        e->q->backend->lu->compose_moves(e->q, row_range(e->pivots, done.first, done.end), done.first,
                                         row_range(moves, 0, width(done)));
}

void factor_strip(const elimination *e, span strip, view moves)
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

bool apply_and_factor(const elimination *e, stage s, span done, span next)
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

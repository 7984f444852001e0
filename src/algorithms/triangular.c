#include "algorithms/triangular.h"

#include "algorithms/folding.h"
#include "algorithms/product.h"
#include "algorithms/progress.h"

/* Below this depth, skipping the zeros of a triangular factor saves less than the smaller products lose. */
enum { MIN_SPLIT_DEPTH = 1024 };

static bool becomes_upper(unsigned flags)
{
    return ((flags & CROUT_UPPER) != 0) != ((flags & CROUT_RIGHT) != 0);
}

static view as_lower(unsigned flags, view t)
{
    t = flags & CROUT_RIGHT ? transposed(t) : t;
    return becomes_upper(flags) ? reversed(t) : t;
}

/* B or X, with a right-hand side in each column. */
static view upright(unsigned flags, view b)
{
    return flags & CROUT_RIGHT ? transposed(b) : b;
}

/* The same, turned to match the triangle that as_lower gives. */
static view as_columns(unsigned flags, view b)
{
    return becomes_upper(flags) ? rows_reversed(upright(flags, b)) : upright(flags, b);
}

int64_t leaf_size(queue *q, int type)
{
    return block_size(q, q->backend->trsm->leaf_size(q, type));
}

/* The row at which to split L. It is near the middle and a whole number of leaves from the lowest address, which keeps
 * the products aligned. */
static int64_t half(view l, int64_t leaf)
{
    int64_t whole_leaves = round_up(l.rows / 2, leaf);
    return l.row_stride < 0 ? l.rows - whole_leaves : whole_leaves;
}

/* Solves L X = B in place. Halving turns nearly all of the work into matrix products. */
static void solve_lower(queue *q, view l, bool unit, view b)
{
    if (!has_work(q, b))
        return;
    double operations = operation_count(b, l.rows, l.rows, b.cols) / 2;
    if (may_take_fast_path(q, b) && !too_long_to_watch(q, operations) &&
        q->backend->trsm->fast_substitute(q, l, unit, b)) {
        advance(q, operations);
        return;
    }
    int64_t leaf = leaf_size(q, l.type);
    if (l.rows <= leaf) {
        q->backend->trsm->solve_leaf(q, l, unit, b);
        return;
    }
    quadrants part = split_diagonal(l, half(l, leaf));
    halves x = split_rows(b, part.top_left.rows);

    solve_lower(q, part.top_left, unit, x.top);
    subtract_product(q, x.bottom, part.bottom_left, x.top);
    solve_lower(q, part.bottom_right, unit, x.bottom);
}

/* C -= A B, where B is a trapezoid: its last columns form a lower triangle. The rectangles that are cut from it are as
 * deep as can be, and free of the zeros that an emulated product's guard would have to allow for. */
static void subtract_trapezoid_product(queue *q, view c, view a, view b)
{
    int64_t shallowest = block_size(q, MIN_SPLIT_DEPTH), dense = b.cols - b.rows;
    if (b.rows < 2 * shallowest && (b.rows < shallowest || dense < b.rows)) {
        subtract_product(q, c, a, b);
    } else if (dense >= shallowest) {
        subtract_product(q, col_range(c, 0, dense), a, col_range(b, 0, dense));
        subtract_trapezoid_product(q, col_range(c, dense, c.cols), a, col_range(b, dense, b.cols));
    } else {
        halves part = split_rows(b, round_up(b.rows / 2, shallowest));
        int64_t nonzero = b.cols - part.bottom.rows;
        subtract_trapezoid_product(q, col_range(c, 0, nonzero), col_range(a, 0, part.top.rows),
                                   col_range(part.top, 0, nonzero));
        subtract_trapezoid_product(q, c, col_range(a, part.top.rows, a.cols), part.bottom);
    }
}

/* solve_lower for a trapezoid B, whose zeros stay zeros. */
static void solve_trapezoid(queue *q, view l, bool unit, view b)
{
    int64_t leaf = leaf_size(q, l.type);
    if (l.rows <= leaf) {
        solve_lower(q, l, unit, b);
        return;
    }
    quadrants part = split_diagonal(l, half(l, leaf));
    halves x = split_rows(b, part.top_left.rows);
    int64_t nonzero = b.cols - x.bottom.rows;
    x.top = col_range(x.top, 0, nonzero);

    solve_trapezoid(q, part.top_left, unit, x.top);
    subtract_trapezoid_product(q, col_range(x.bottom, 0, nonzero), part.bottom_left, x.top);
    solve_trapezoid(q, part.bottom_right, unit, x.bottom);
}

static bool folds(const queue *q, unsigned flags, view t, view b)
{
    return has_work(q, b) && is_worth_folding(q, t, upright(flags, b), upright(flags, b));
}

void substitute(queue *q, unsigned flags, view t, view b)
{
    int mark = scratch_mark(q);
    view x = folds(q, flags, t, b) ? foldable_output(q, upright(flags, b)) : nothing();
    if (x.data) {
        copy(q, x, upright(flags, b));
        q->is_folded = true;
        substitute(q, flags, members(t, 0, 1), upright(flags, folded(x)));
        q->is_folded = false;
        copy(q, upright(flags, b), x);
    } else {
        solve_lower(q, as_lower(flags, t), flags & CROUT_UNIT, as_columns(flags, b));
    }
    scratch_release(q, mark);
}

/* Solves X T = I rather than T X = I, because it is I - X T that is promised to be small. */
void invert_by_substitution(queue *q, unsigned flags, view t, view x)
{
    flags |= CROUT_RIGHT;
    fill_identity(q, x);
    solve_trapezoid(q, as_lower(flags, t), flags & CROUT_UNIT, as_lower(flags, x));
}

static void judge(queue *q, unsigned flags, view t, view x, verdict_sink sink)
{
    t = distinct_members(t);
    view findings = scratch_findings(q, t.count);
    /* An upper triangle is transposed, not reversed, so that a zero on its diagonal keeps its index. */
    inspect(q, flags & CROUT_UPPER ? transposed(t) : t, flags & CROUT_UNIT ? INSPECT_UNIT_LOWER : INSPECT_LOWER,
            findings);
    if (t.count < x.count)
        findings = scratch_copy(q, broadcast(findings, x.count));
    inspect(q, x, INSPECT_RESULT, findings);
    conclude(q, findings, x, sink);
}

void trsm(queue *q, unsigned flags, scalar alpha, view t, view b, view x, verdict_sink sink)
{
    if (scalar_equals(alpha, 0)) {
        fill(q, x, 0);
        conclude(q, scratch_findings(q, x.count), nothing(), sink);
        return;
    }
    verdict_sink turned = sink;
    turned.pivots_reversed_from = becomes_upper(flags) ? t.rows : 0;
    if (may_take_fast_path(q, x) && !folds(q, flags, t, x) &&
        q->backend->trsm->fast_trsm(q, as_lower(flags, t), flags & CROUT_UNIT, alpha, as_columns(flags, b),
                                    as_columns(flags, x), turned))
        return;
    scale(q, x, alpha, b);
    substitute(q, flags, t, x);
    judge(q, flags, t, x, sink);
}

void invert_triangle(queue *q, unsigned flags, view t, view x, verdict_sink sink)
{
    invert_by_substitution(q, flags, t, x);
    judge(q, flags, t, x, sink);
}

/* Determinants modulo primes, by a recursive block LU in Crout's form. The primes are its batch.
 *
 * Modular arithmetic has no rounding, so any pivot but 0 will do, and a diagonal block can be inverted outright. Then L
 * is A's own columns, U is one product with that inverse, and nearly all of the work is the ordinary exact product of
 * integers in doubles: on FP64 tensor cores or, where FP64 is slow, on the int8 ones. */
#include "algorithms/exact/exact.h"

#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "algorithms/progress.h"

typedef struct elimination {
    queue *q;
    view a;
    modular_group group;
    int64_t leaf;
} elimination;

void hadamard_bounds(queue *q, view a, view bounds)
{
    fill(q, bounds, 0);
    if (has_work(q, a))
        q->backend->exact->bound(q, a, bounds);
}

static int64_t first_half(const elimination *e, int64_t width)
{
    return round_up(width / 2, e->leaf);
}

/* Solves L X = B in place, where L's diagonal blocks hold their inverses. */
static void solve_lower(const elimination *e, view l, view b)
{
    if (!queue_ok(e->q))
        return;
    if (l.rows <= e->leaf) {
        e->q->backend->exact->solve_leaf(e->q, l, b, e->group);
        return;
    }
    quadrants part = split_diagonal(l, first_half(e, l.rows));
    halves x = split_rows(b, part.top_left.rows);
    solve_lower(e, part.top_left, x.top);
    subtract_product(e->q, x.bottom, part.bottom_left, x.top);
    solve_lower(e, part.bottom_right, x.bottom);
}

/* Eliminates `width` columns from `first` on. Leaves swap whole rows, so no swap is left for later. */
static void eliminate(const elimination *e, int64_t first, int64_t width)
{
    queue *q = e->q;
    view columns = block(e->a, first, first, e->a.rows - first, width);
    if (!queue_ok(q))
        return;
    if (width <= e->leaf) {
        q->backend->exact->reduce(q, columns, e->group);
        if (queue_ok(q))
            q->backend->exact->invert_leaf(q, e->a, first, width, e->group);
        return;
    }
    int64_t half = first_half(e, width);
    quadrants part = split_diagonal(columns, half);
    eliminate(e, first, half);
    solve_lower(e, part.top_left, part.top_right);
    subtract_product(q, part.bottom_right, part.bottom_left, part.top_right);
    eliminate(e, first + half, width - half);
}

/* Takes as many working matrices as are wanted and can be had, in groups of even size. Under a limit, the products keep
 * half of the room. */
static view take_working_matrices(queue *q, int64_t order, int64_t problems, int64_t wanted_bytes)
{
    view work = padded(shaped(CROUT_F64, order, order, 1, true));
    int64_t each = work.batch_stride * entry_bytes(work.type);
    if (q->scratch.limit)
        wanted_bytes = smaller(wanted_bytes, (int64_t)(q->scratch.limit / 2));
    for (int64_t most = block_size(q, wanted_bytes / each); most > 1; most = work.count / 2) {
        work.count = divide_up(problems, divide_up(problems, most));
        work.device = q->device;
        if ((work.data = scratch_try(q, (size_t)(work.count * each))))
            return work;
    }
    work.count = 1;
    return scratch_view(q, work);
}

static void eliminate_in_groups(queue *q, view a, modular_group group, int64_t problems)
{
    int mark = scratch_mark(q);
    exact_tuning tuning = q->backend->exact->tune(q, a);
    view work = take_working_matrices(q, a.rows, problems, tuning.group_bytes);
    for (; group.first < problems && queue_ok(q); group.first += work.count) {
        elimination e = {q, members(work, 0, smaller(work.count, problems - group.first)), group,
                         block_size(q, tuning.leaf)};
        double done = q->progress.done + lu_operation_count(e.a);
        q->backend->exact->take_residues(q, e.a, a, group);
        eliminate(&e, 0, a.rows);
        advance(q, fmax(0, done - q->progress.done));
    }
    scratch_release(q, mark);
}

void determinant_residues(queue *q, view a, view moduli, view residues)
{
    if (!has_work(q, residues))
        return;
    modular_group group = {moduli.data, moduli.rows, residues.data, 0};
    int64_t problems = group.primes * a.count;
    /* A transpose has the same determinant, and is quicker to read if its rows are the contiguous lines. */
    a = runs_along_rows(a) ? a : transposed(a);
    if (may_take_fast_path(q, a) && q->backend->exact->fast_residues(q, a, group, problems))
        return;
    fill(q, residues, 1);
    if (!is_empty(a))
        eliminate_in_groups(q, a, group, problems);
}

/* LU as a factorisation: what is done with L, U and the row swaps once they are there. */
#include "algorithms/check_steps.h"
#include "algorithms/lu/lu.h"
#include "algorithms/triangular.h"

static factored shapes(queue *q, view a)
{
    bool by_rows = !is_empty(a) && q->backend->lu->tune(q, a).by_rows;
    view column = shaped(CROUT_I32, a.rows, 1, a.count, false);
    return (factored){.method = &lu_factorization,
                      .packed = padded(shaped(a.type, a.rows, a.cols, a.count, by_rows)),
                      .pivots = column,
                      .order = column,
                      .findings = shaped(CROUT_I32, 1, 1, a.count, false)};
}

static void order_rows(queue *q, factored f)
{
    if (has_work(q, f.order))
        q->backend->lu->order_rows(q, f.pivots, f.order, f.findings);
}

/* Fills in f.findings and, unless it is nothing(), f.order. */
static void examine(queue *q, factored f, inspection kind)
{
    fill(q, f.findings, FOUND_NOTHING);
    inspect(q, f.packed, kind, f.findings);
    order_rows(q, f);
}

static void factor(queue *q, factored f, view a, factor_use use)
{
    if (use == FOR_DETERMINANT)
        f.order = nothing();
    if (q->backend->lu->factor_and_inspect && has_work(q, a)) {
        q->backend->lu->factor_and_inspect(q, a, f.packed, f.pivots, f.findings, use == FOR_DETERMINANT);
        order_rows(q, f);
        return;
    }
    copy(q, f.packed, a);
    factor_in_place(q, f.packed, f.pivots, use);
    examine(q, f, INSPECT_NEW_FACTORS);
}

static void note_growth(queue *q, factored f, view a, scale_exponents scales, view conditions)
{
    task t = {.type = a.type, .conditions = conditions};
    t.growth = (growth_task){a, scales.rows, scales.cols, f.packed, f.order, nothing()};
    if (a.rows > MAX_ORDER_WITHOUT_GROWTH)
        reduce_rows_for_task(q, t, TASK_NOTE_LU_GROWTH, REDUCE_LARGEST_LOWER, transposed(f.packed), unscaled());
}

static void substitute_both(queue *q, factored f, unsigned flags, view b)
{
    view packed = flags & CROUT_CONJUGATE ? conjugated(f.packed) : f.packed;
    if (flags & CROUT_TRANSPOSE) {
        substitute(q, CROUT_LOWER, transposed(packed), b);
        substitute(q, CROUT_UPPER | CROUT_UNIT, transposed(packed), b);
    } else {
        substitute(q, CROUT_LOWER | CROUT_UNIT, packed, b);
        substitute(q, CROUT_UPPER, packed, b);
    }
}

/* As in LAPACK's getri, solving X L = inv(U) takes 4/3 n^3 operations in all, and keeps I - X A small. */
static void solve_for_inverse(queue *q, factored f, view x, bool has_upper_inverse)
{
    q->product_bytes = product_bytes_for_inverse(x);
    if (!has_upper_inverse)
        invert_by_substitution(q, CROUT_UPPER, f.packed, x);
    substitute(q, CROUT_LOWER | CROUT_UNIT | CROUT_RIGHT, f.packed, x);
    q->product_bytes = 0;
}

/* The swaps of A's rows come back as swaps of X's columns. */
static void permute_inverse(queue *q, factored f, view x, view solved, view spare)
{
    if (runs_along_rows(spare) != runs_along_rows(x))
        spare = transposed(spare);
    copy(q, spare, solved);
    permute_rows(q, transposed(x), transposed(spare), f.order, true);
}

/* The fastest products need their operands in one layout, and the copy in permute_inverse transposes for free. */
static void invert(queue *q, factored f, view x, view spare)
{
    view solved = runs_along_rows(x) == runs_along_rows(f.packed) ? x : transposed(x);
    solve_for_inverse(q, f, solved, false);
    permute_inverse(q, f, x, solved, spare);
}

static void factor_and_invert(queue *q, factored f, view a, view x)
{
    enum { FACTORED, EXAMINED };
    copy(q, f.packed, a);
    if (!factor_and_invert_upper(q, f.packed, f.pivots, x)) {
        factor(q, f, f.packed, FOR_ANY_USE);
        invert(q, f, x, f.packed);
        return;
    }
    /* The solve needs neither the order of the rows nor the findings, so those are made beside it. */
    q->backend->runtime->signal(q, FACTORED);
    q->stream = STREAM_SOON;
    q->backend->runtime->await(q, FACTORED);
    examine(q, f, INSPECT_NEW_FACTORS);
    q->backend->runtime->signal(q, EXAMINED);
    q->stream = STREAM_MAIN;
    solve_for_inverse(q, f, x, true);
    q->backend->runtime->await(q, EXAMINED);
    permute_inverse(q, f, x, x, f.packed);
}

static void determinant(queue *q, factored f, view exponents, determinant_sink sink)
{
    if (has_work(q, f.findings))
        q->backend->checks->determinant(q, diagonal(f.packed), f.pivots, exponents, f.findings, sink);
}

static const fused_operations *fused(const backend *table)
{
    return &table->lu->fused;
}

const factorization lu_factorization = {
    .scaling = SCALED_BY_ROWS_AND_COLS,
    .is_hermitian = false,
    .shapes = shapes,
    .factor = factor,
    .note_growth = note_growth,
    .substitute = substitute_both,
    .invert = invert,
    .factor_and_invert = factor_and_invert,
    .determinant = determinant,
    .fused = fused,
};

factored borrow_lu(queue *q, view packed, view pivots)
{
    factored f = {.method = &lu_factorization, .packed = packed, .pivots = pivots};
    f.order = scratch_integers(q, packed.rows, 1, packed.count);
    f.findings = scratch_integers(q, 1, 1, packed.count);
    examine(q, f, INSPECT_FACTORS);
    return f;
}

factored copy_lu(queue *q, view packed, view pivots, allocator from)
{
    factored f = allocate_factors(q, &lu_factorization, packed, from);
    copy(q, f.packed, packed);
    copy(q, f.pivots, pivots);
    examine(q, f, INSPECT_FACTORS);
    return f;
}

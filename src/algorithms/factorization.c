#include "algorithms/factorization.h"

#include "algorithms/triangular.h"

enum { MIN_PRODUCT_BYTES = 28 << 20 };

factorization factorization_shapes(queue *q, view a)
{
    bool by_rows = !is_empty(a) && q->backend->tune_lu(q, a).by_rows;
    view column = shaped(CROUT_I32, a.rows, 1, a.count, false);
    return (factorization){padded(shaped(a.type, a.rows, a.cols, a.count, by_rows)), column, column,
                           shaped(CROUT_I32, 1, 1, a.count, false)};
}

factorization scratch_factorization(queue *q, view a)
{
    factorization f = factorization_shapes(q, a);
    f.lu = scratch_view(q, f.lu);
    f.pivots = scratch_view(q, f.pivots);
    f.order = scratch_view(q, f.order);
    f.findings = scratch_view(q, f.findings);
    return f;
}

factorization broadcast_factorization(factorization f, int64_t count)
{
    return (factorization){broadcast(f.lu, count), broadcast(f.pivots, count), broadcast(f.order, count),
                           broadcast(f.findings, count)};
}

static void examine(queue *q, factorization f, inspection kind)
{
    fill(q, f.findings, FOUND_NOTHING);
    inspect(q, f.lu, kind, f.findings);
    if (has_work(q, f.order))
        q->backend->order_rows(q, f.pivots, f.order, f.findings);
}

void examine_factors(queue *q, factorization f)
{
    examine(q, f, INSPECT_FACTORS);
}

void factorize(queue *q, factorization f, wanted_factors wanted)
{
    factor_in_place(q, f.lu, f.pivots, wanted);
    if (wanted != BOTH_FACTORS)
        f.order = nothing();
    examine(q, f, INSPECT_NEW_FACTORS);
}

void substitute_both(queue *q, view packed, unsigned flags, view b)
{
    packed = flags & CROUT_CONJUGATE ? conjugated(packed) : packed;
    if (flags & CROUT_TRANSPOSE) {
        substitute(q, CROUT_LOWER, transposed(packed), b);
        substitute(q, CROUT_UPPER | CROUT_UNIT, transposed(packed), b);
    } else {
        substitute(q, CROUT_LOWER | CROUT_UNIT, packed, b);
        substitute(q, CROUT_UPPER, packed, b);
    }
}

void solve_with(queue *q, factorization f, unsigned flags, view b, view x)
{
    int mark = scratch_mark(q);
    if (flags & CROUT_TRANSPOSE) {
        view y = scratch_copy(q, b);
        substitute_both(q, f.lu, flags, y);
        permute_rows(q, x, y, f.order, true);
    } else {
        permute_rows(q, x, same_entries(b, x) ? scratch_copy(q, b) : b, f.order, false);
        substitute_both(q, f.lu, flags, x);
    }
    scratch_release(q, mark);
}

/* As LAPACK's getri: solving X L = inv(U) takes 4/3 n^3 operations in all, and keeps I - X A small. */
void invert_with(queue *q, factorization f, view x, view spare)
{
    /* With LU's own, that keeps products within a quarter of a large matrix. Smaller pieces would be slow. */
    q->product_bytes = (size_t)larger(packed_bytes(x) / 12, MIN_PRODUCT_BYTES);
    invert_by_substitution(q, CROUT_UPPER, f.lu, x);
    substitute(q, CROUT_LOWER | CROUT_UNIT | CROUT_RIGHT, f.lu, x);
    q->product_bytes = 0;
    if (runs_along_rows(spare) != runs_along_rows(x))
        spare = transposed(spare);
    copy(q, spare, x);
    permute_rows(q, transposed(x), transposed(spare), f.order, true);
}

void judge_result(queue *q, view findings, view x, verdict_sink sink)
{
    int mark = scratch_mark(q);
    view own_findings = scratch_copy(q, broadcast(findings, x.count));
    inspect(q, x, INSPECT_RESULT, own_findings);
    conclude(q, own_findings, x, sink);
    scratch_release(q, mark);
}

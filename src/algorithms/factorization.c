#include "algorithms/factorization.h"

#include "algorithms/folding.h"

static view take_scratch(queue *q, view shape, void *owner)
{
    (void)owner;
    return scratch_view(q, shape);
}

const allocator scratch_allocator = {take_scratch, NULL};

factored allocate_factors(queue *q, const factorization *method, view a, allocator from)
{
    factored f = method->shapes(q, a);
    f.packed = from.take(q, f.packed, from.owner);
    if (!is_empty(f.pivots)) {
        f.pivots = from.take(q, f.pivots, from.owner);
        f.order = from.take(q, f.order, from.owner);
    }
    if (!is_empty(f.tau))
        f.tau = from.take(q, f.tau, from.owner);
    f.findings = from.take(q, f.findings, from.owner);
    return f;
}

factored broadcast_factors(factored f, int64_t count)
{
    return (factored){f.method,
                      broadcast(f.packed, count),
                      broadcast(f.pivots, count),
                      broadcast(f.order, count),
                      broadcast(f.findings, count),
                      broadcast(f.tau, count)};
}

void copy_whole(queue *q, const factorization *method, view out, view a)
{
    if (method->is_hermitian)
        copy_lower(q, out, a, UPPER_MIRRORED);
    else
        copy(q, out, a);
}

view whole_matrix(queue *q, const factorization *method, view a)
{
    if (!method->is_hermitian)
        return a;
    view whole = scratch_view(q, padded(shaped_like(distinct_members(a))));
    copy_whole(q, method, whole, distinct_members(a));
    return queue_ok(q) ? broadcast(whole, a.count) : a;
}

factored factor_copy(queue *q, const factorization *method, view a, factor_use use, allocator from)
{
    factored f = allocate_factors(q, method, a, from);
    method->factor(q, f, a, use);
    return f;
}

static void solve_with(queue *q, factored f, unsigned flags, view b, view x)
{
    int mark = scratch_mark(q);
    if (is_empty(f.order)) {
        copy(q, x, b);
        f.method->substitute(q, f, flags, x);
    } else if (flags & CROUT_TRANSPOSE) {
        view y = scratch_copy(q, b);
        f.method->substitute(q, f, flags, y);
        permute_rows(q, x, y, f.order, true);
    } else {
        permute_rows(q, x, same_entries(b, x) ? scratch_copy(q, b) : b, f.order, false);
        f.method->substitute(q, f, flags, x);
    }
    scratch_release(q, mark);
}

bool solve_factored_at_once(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink)
{
    f = broadcast_factors(f, x.count);
    if (!may_take_fast_path(q, x) || !f.method->fused || is_worth_folding(q, f.packed, x, x))
        return false;
    /* A Hermitian matrix's transpose is its conjugate. */
    bool turns = flags & CROUT_TRANSPOSE, is_lu = !f.method->is_hermitian;
    view packed = ((flags & CROUT_CONJUGATE) != 0) != (turns && !is_lu) ? conjugated(f.packed) : f.packed;
    triangle_pair pair = {turns && is_lu ? transposed(packed) : packed, f.pivots, f.findings, turns && is_lu};
    return q->backend->trsm->fast_solve_factored(q, &pair, b, x, sink);
}

void solve_factored(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink)
{
    if (solve_factored_at_once(q, f, flags, b, x, sink))
        return;
    solve_with(q, broadcast_factors(f, x.count), flags, b, x);
    judge_result(q, f.findings, x, sink);
}

void invert_factored(queue *q, factored f, view x, verdict_sink sink)
{
    f.method->invert(q, broadcast_factors(f, x.count), x, scratch_view(q, shaped_like(x)));
    judge_result(q, f.findings, x, sink);
}

void determinant_factored(queue *q, factored f, determinant_sink determinants, verdict_sink sink)
{
    f.method->determinant(q, f, nothing(), determinants);
    conclude(q, f.findings, nothing(), sink);
}

void judge_result(queue *q, view findings, view x, verdict_sink sink)
{
    int mark = scratch_mark(q);
    view own_findings = scratch_copy(q, broadcast(findings, x.count));
    inspect(q, x, INSPECT_RESULT, own_findings);
    conclude(q, own_findings, x, sink);
    scratch_release(q, mark);
}

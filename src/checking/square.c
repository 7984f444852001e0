#include "checking/square.h"

#include "checking/checked.h"
#include "checking/mixed.h"

static factorization factor_copy(queue *q, view a, wanted_factors wanted)
{
    factorization f = scratch_factorization(q, a);
    copy(q, f.lu, a);
    factorize(q, f, wanted);
    return f;
}

void solve_factored(queue *q, factorization f, unsigned flags, view b, view x, verdict_sink sink)
{
    solve_with(q, broadcast_factorization(f, x.count), flags, b, x);
    judge_result(q, f.findings, x, sink);
}

void invert_factored(queue *q, factorization f, view x, verdict_sink sink)
{
    invert_with(q, broadcast_factorization(f, x.count), x, scratch_view(q, shaped_like(x)));
    judge_result(q, f.findings, x, sink);
}

void determinant_factored(queue *q, factorization f, determinant_sink determinants, verdict_sink sink)
{
    if (has_work(q, f.findings))
        q->backend->determinant(q, diagonal(f.lu), f.pivots, nothing(), f.findings, determinants);
    conclude(q, f.findings, nothing(), sink);
}

bool is_checked(const queue *q, view a)
{
    return q->settings.check && !is_empty(a);
}

static void solve_in_own_precision(queue *q, view a, view b, view x, verdict_sink sink)
{
    const takeovers *better = takeovers_for(q, x);
    if (better->solve && better->solve(q, a, b, x, sink))
        return;
    if (is_checked(q, a))
        solve_checked(q, a, b, x, sink);
    else
        solve_factored(q, factor_copy(q, distinct_members(a), BOTH_FACTORS), 0, b, x, sink);
}

void solve(queue *q, view a, view b, view x, verdict_sink sink)
{
    /* A graph can't wait to learn whether refinement has worked. */
    if (q->settings.mixed && !is_single(a.type) && !is_empty(x) && !q->capturing)
        solve_mixed(q, a, b, x, sink, solve_in_own_precision);
    else
        solve_in_own_precision(q, a, b, x, sink);
}

void invert(queue *q, view a, view x, verdict_sink sink)
{
    const takeovers *better = takeovers_for(q, x);
    if (better->invert && better->invert(q, a, x, sink))
        return;
    if (is_checked(q, a)) {
        invert_checked(q, a, x, sink);
        return;
    }
    factorization f = factor_copy(q, a, BOTH_FACTORS);
    invert_with(q, f, x, f.lu);
    judge_result(q, f.findings, x, sink);
}

void determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    const takeovers *better = takeovers_for(q, a);
    if (better->determinant && better->determinant(q, a, determinants, sink))
        return;
    if (is_checked(q, a))
        determinant_checked(q, a, determinants, sink);
    else
        determinant_factored(q, factor_copy(q, a, UPPER_FACTOR), determinants, sink);
}

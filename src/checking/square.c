#include "checking/square.h"

#include "checking/checked.h"
#include "checking/mixed.h"

/* A fused kernel solves this many small systems or more sooner than single precision could be refined. */
enum { MIN_UNMIXED_COUNT = 32 };

static bool solve_at_once(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    return may_take_fast_path(q, x) && method->fused(q->backend)->fast_solve(q, a, b, x, sink);
}

static void solve_in_own_precision(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    if (solve_at_once(q, method, a, b, x, sink))
        return;
    if (is_checked(q, a))
        solve_checked(q, method, a, b, x, sink);
    else
        solve_factored(q, factor_copy(q, method, distinct_members(a), FOR_ANY_USE, scratch_allocator), 0, b, x, sink);
}

void solve(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink)
{
    /* A graph can't wait to learn whether refinement has worked. */
    if (!q->settings.mixed || is_single(a.type) || is_empty(x) || q->capturing)
        solve_in_own_precision(q, method, a, b, x, sink);
    else if (x.count < MIN_UNMIXED_COUNT || !solve_at_once(q, method, a, b, x, sink))
        solve_mixed(q, method, a, b, x, sink, solve_in_own_precision);
}

void invert(queue *q, const factorization *method, view a, view x, verdict_sink sink)
{
    if (may_take_fast_path(q, x) && method->fused(q->backend)->fast_invert(q, a, x, sink))
        return;
    if (is_checked(q, a)) {
        invert_checked(q, method, a, x, sink);
        return;
    }
    factored f = allocate_factors(q, method, a, scratch_allocator);
    method->factor_and_invert(q, f, a, x);
    inspect(q, x, INSPECT_RESULT, f.findings);
    conclude(q, f.findings, x, sink);
}

void determinant(queue *q, const factorization *method, view a, determinant_sink determinants, verdict_sink sink)
{
    if (may_take_fast_path(q, a) && method->fused(q->backend)->fast_determinant(q, a, determinants, sink))
        return;
    if (is_checked(q, a))
        determinant_checked(q, method, a, determinants, sink);
    else
        determinant_factored(q, factor_copy(q, method, a, FOR_DETERMINANT, scratch_allocator), determinants, sink);
}

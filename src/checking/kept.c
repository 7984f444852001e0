#include "checking/kept.h"

#include "checking/checked.h"

/* Up to this order, a fused kernel factors and checks a large batch again sooner than the steps of a check can run. */
enum { MAX_REFACTORED_ORDER = 32, MIN_REFACTORED_COUNT = 32 };

/* The fast paths for a checked use of these factors' own matrix, or NULL. */
static const fused_operations *fused_instead(const queue *q, scaled_factors s, view x)
{
    bool suits = was_checked(s) && q->settings.check && s.f.method->fused && s.a.rows <= MAX_REFACTORED_ORDER &&
                 x.count >= MIN_REFACTORED_COUNT;
    return suits && may_take_fast_path(q, x) ? s.f.method->fused(q->backend) : NULL;
}

scaled_factors keep_unchecked(queue *q, factored f, verdict_sink sink)
{
    conclude(q, f.findings, nothing(), sink);
    return (scaled_factors){.f = f};
}

scaled_factors factor_to_keep(queue *q, const factorization *method, view a, allocator from, verdict_sink sink)
{
    if (!is_checked(q, a))
        return keep_unchecked(q, factor_copy(q, method, a, FOR_ANY_USE, from), sink);
    view own = from.take(q, padded(shaped_like(a)), from.owner);
    scaled_factors s = allocate_scaled_factors(q, method, own, from);
    copy_whole(q, method, own, a);
    factor_checked(q, s, sink);
    return s;
}

void solve_with_kept(queue *q, scaled_factors s, unsigned flags, view b, view x, verdict_sink sink)
{
    /* A transposed solve reports the rcond of A, which a fused kernel wouldn't find. */
    const fused_operations *fused = flags & CROUT_TRANSPOSE ? NULL : fused_instead(q, s, x);
    if (fused && fused->fast_solve(q, broadcast(flags & CROUT_CONJUGATE ? conjugated(s.a) : s.a, x.count), b, x, sink))
        return;
    if (was_checked(s))
        solve_with_scaled(q, s, flags, b, x, sink);
    else
        solve_factored(q, s.f, flags, b, x, sink);
}

void invert_with_kept(queue *q, scaled_factors s, view x, verdict_sink sink)
{
    const fused_operations *fused = fused_instead(q, s, x);
    if (fused && fused->fast_invert(q, broadcast(s.a, x.count), x, sink))
        return;
    if (was_checked(s))
        invert_with_scaled(q, s, x, sink);
    else
        invert_factored(q, s.f, x, sink);
}

void determinant_of_kept(queue *q, scaled_factors s, determinant_sink determinants, verdict_sink sink)
{
    if (was_checked(s))
        determinant_of_scaled(q, s, determinants, sink);
    else
        determinant_factored(q, s.f, determinants, sink);
}

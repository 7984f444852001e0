/* Factors that outlive their call. Those made under checking come with their scaling and a copy of A for residuals. */
#ifndef CROUT_CHECKING_KEPT_H
#define CROUT_CHECKING_KEPT_H

#include "checking/scaled_factors.h"

static inline bool was_checked(scaled_factors s)
{
    return s.a.data != NULL;
}

/* Factors `a` in memory from the allocator, and delivers the verdict on the factors. */
scaled_factors factor_to_keep(queue *q, const factorization *method, view a, allocator from, verdict_sink sink);
/* Factors that were made without checking, in the same form. */
scaled_factors keep_unchecked(queue *q, factored f, verdict_sink sink);

/* With settings.check off, these still undo any scaling, but check nothing. */
void solve_with_kept(queue *q, scaled_factors s, unsigned flags, view b, view x, verdict_sink sink);
void invert_with_kept(queue *q, scaled_factors s, view x, verdict_sink sink);
void determinant_of_kept(queue *q, scaled_factors s, determinant_sink determinants, verdict_sink sink);

#endif

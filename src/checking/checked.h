/* The checked operations, by the rules of checking/device/rules.h. No matrix here is empty. */
#ifndef CROUT_CHECKING_CHECKED_H
#define CROUT_CHECKING_CHECKED_H

#include "checking/scaled_factors.h"

/* Whether settings.check applies. An empty matrix has nothing to check. */
static inline bool is_checked(const queue *q, view a)
{
    return q->settings.check && !is_empty(a);
}

void solve_checked(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink);
void invert_checked(queue *q, const factorization *method, view a, view x, verdict_sink sink);
/* The same, and returns A or, if the factors have grown, a copy of it in scratch memory. It waits for the host. */
view invert_checked_keeping_grown(queue *q, const factorization *method, view a, view x, verdict_sink sink);
void determinant_checked(queue *q, const factorization *method, view a, determinant_sink determinants,
                         verdict_sink sink);

/* Makes factors to keep, in views that have their memory, and delivers the verdict on them. */
void factor_checked(queue *q, scaled_factors s, verdict_sink sink);

/* The operations on such factors. With settings.check off they still undo the scaling, but check nothing. */
void solve_with_scaled(queue *q, scaled_factors s, unsigned flags, view b, view x, verdict_sink sink);
void invert_with_scaled(queue *q, scaled_factors s, view x, verdict_sink sink);
void determinant_of_scaled(queue *q, scaled_factors s, determinant_sink determinants, verdict_sink sink);

#endif

/* Residuals of a scaled matrix, in double precision and without a scaled copy of it. */
#ifndef CROUT_CHECKING_RESIDUAL_H
#define CROUT_CHECKING_RESIDUAL_H

#include "algorithms/check_steps.h"

static inline int double_type(int type)
{
    return is_complex(type) ? CROUT_C128 : CROUT_F64;
}

/* One pass over A for each column, so it is for a few columns. */
static inline void residual_by_passes(queue *q, view a, scale_exponents scales, residual_views v)
{
    if (has_work(q, v.r))
        q->backend->checks->residual(q, a, scales, v);
}

/* For any number of columns. Many take products with panels of A, of at most `max_width` columns. */
void find_residual(queue *q, view a, scale_exponents scales, residual_views v, int64_t max_width);

/* The most scratch memory that find_residual takes for one member. */
int64_t residual_bytes(view x, settings s);

#endif

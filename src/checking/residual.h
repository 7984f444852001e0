/* Residuals of a scaled matrix, in double precision and without a scaled copy of it. */
#ifndef CROUT_CHECKING_RESIDUAL_H
#define CROUT_CHECKING_RESIDUAL_H

#include "algorithms/check_steps.h"

static inline int double_type(int type)
{
    return is_complex(type) ? CROUT_C128 : CROUT_F64;
}

static inline int64_t max_columns_by_passes(settings s)
{
    return s.shrunk_block ? 2 : MAX_RESIDUAL_COLUMNS;
}

/* One pass over A for each column, so it is for a few columns. */
static inline void residual_by_passes(queue *q, view a, scale_exponents scales, residual_views v)
{
    if (has_work(q, v.r))
        q->backend->checks->residual(q, a, scales, v);
}

/* Whether these columns, with those of the other members if they share A, are so many that products are faster. */
bool takes_products(const queue *q, view a, view x);

/* The products scale A into `panel`, some rows at a time. The first gives v.r. The second gives v.w, from `x_sizes` in
 * the place of |X|. */
view panel_shape_for(view a, int64_t height);
void residual_by_products(queue *q, view a, scale_exponents scales, residual_views v, view panel);
void sizes_by_products(queue *q, view a, scale_exponents scales, residual_views v, view x_sizes, view panel);

/* A new column with the sums of the rows of the scaled |A|. */
view scaled_row_sums(queue *q, view a, scale_exponents scales);

#endif

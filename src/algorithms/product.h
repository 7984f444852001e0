/* Matrix products. */
#ifndef CROUT_ALGORITHMS_PRODUCT_H
#define CROUT_ALGORITHMS_PRODUCT_H

#include "algorithms/steps.h"

/* Real operations in m n k multiply-adds for each member of a batch like `a`. */
static inline double operation_count(view a, int64_t m, int64_t n, int64_t k)
{
    return multiply_add_cost(a.type) * (double)a.count * (double)m * (double)n * (double)k;
}

/* C = alpha A B + beta C */
void multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta);

/* The same for the triangle of a square C that `flags` names. */
void multiply_triangle(queue *q, unsigned flags, view c, scalar alpha, view a, view b, scalar beta);

/* C -= A B */
static inline void subtract_product(queue *q, view c, view a, view b)
{
    multiply(q, c, real_scalar(-1), a, b, real_scalar(1));
}

#endif

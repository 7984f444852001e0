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

/* The same on and below the diagonal of a C that is no wider than tall. */
void multiply_lower(queue *q, view c, scalar alpha, view a, view b, scalar beta);
/* multiply_lower as a rectangle and two smaller ones of its own kind. */
void multiply_lower_by_halves(queue *q, view c, scalar alpha, view a, view b, scalar beta);
/* The same for the triangle of a square C that `flags` names. */
void multiply_triangle(queue *q, unsigned flags, view c, scalar alpha, view a, view b, scalar beta);

/* C = alpha A A^H + beta C, on and below the diagonal of as many columns as C has. What is above it may change too. */
void add_lower_gram(queue *q, view c, double alpha, view a, double beta);
/* C = A A^H, exactly Hermitian. */
void gram(queue *q, view c, view a);

/* C -= A B */
static inline void subtract_product(queue *q, view c, view a, view b)
{
    multiply(q, c, real_scalar(-1), a, b, real_scalar(1));
}

#endif

/* Least squares for any shape and any rank. These are whole operations, with verdicts. */
#ifndef CROUT_ALGORITHMS_QR_LEAST_SQUARES_H
#define CROUT_ALGORITHMS_QR_LEAST_SQUARES_H

#include "algorithms/factorization.h"

/* `rcond` is crout_lstsq's, and `norms` may be nothing(). Under checking, these two wait for the host. */
void solve_least_squares(queue *q, double rcond, view a, view b, view x, view norms, verdict_sink sink);
void pseudo_invert(queue *q, double rcond, view a, view x, verdict_sink sink);

/* The QR factors of a tall matrix, which are spoilt unless it has full rank. */
factored factor_tall(queue *q, view a, allocator from, verdict_sink sink);
/* Finds that out for factors that are there already, and delivers the verdicts. */
void judge_tall(queue *q, factored f, verdict_sink sink);
/* `flags` are crout_factors_solve's. */
void solve_with_tall(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink);

#endif

/* LU with partial pivoting. */
#ifndef CROUT_ALGORITHMS_LU_LU_H
#define CROUT_ALGORITHMS_LU_LU_H

#include "algorithms/factorization.h"

extern const factorization lu_factorization;

/* P A = L U in place, for any shape and without a verdict. For a determinant, L's columns miss the later row swaps. */
void factor_in_place(queue *q, view a, view pivots, factor_use use);

/* factor_in_place of a square matrix, with X = inv(U) beside it. Where the two can't overlap, it does nothing and
 * returns false. */
bool factor_and_invert_upper(queue *q, view a, view pivots, view x);

/* The whole of crout_lu, with verdicts. */
void lu(queue *q, view a, view packed, view pivots, verdict_sink sink);

/* Factors that the caller brings, inspected for faults: where they lie, or copied into new memory. */
factored borrow_lu(queue *q, view packed, view pivots);
factored copy_lu(queue *q, view packed, view pivots, allocator from);

double lu_operation_count(view a);

#endif

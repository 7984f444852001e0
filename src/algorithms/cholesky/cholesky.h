/* Cholesky's factorisation A = L L^H, of a matrix that is given by its lower triangle. */
#ifndef CROUT_ALGORITHMS_CHOLESKY_CHOLESKY_H
#define CROUT_ALGORITHMS_CHOLESKY_CHOLESKY_H

#include "algorithms/factorization.h"

extern const factorization cholesky_factorization;

/* The first columns of L from those of A, with zeros above the diagonal and without a verdict. `l` may be `a`. */
void factor_definite(queue *q, view l, view a);

/* The whole of crout_cholesky, with verdicts. */
void cholesky(queue *q, view a, view l, verdict_sink sink);

/* A factor that the caller brings, inspected for faults: where it lies, or copied into new memory. */
factored borrow_cholesky(queue *q, view l);
factored copy_cholesky(queue *q, view l, inspection kind, allocator from);

double cholesky_operation_count(view a);

#endif

/* The factors of square matrices, and the arithmetic that uses them. */
#ifndef CROUT_ALGORITHMS_FACTORIZATION_H
#define CROUT_ALGORITHMS_FACTORIZATION_H

#include "algorithms/lu/lu.h"

typedef struct factorization {
    view lu, pivots;
    view order;    /* row i of P A is row order(i) of A */
    view findings; /* what the factors show, for each member */
} factorization;

/* The views that the factors of `a` need, laid out as the back end likes them, and with no data yet. */
factorization factorization_shapes(queue *q, view a);
factorization scratch_factorization(queue *q, view a);
factorization broadcast_factorization(factorization f, int64_t count);

/* Factors the matrices that have been put in f.lu. Without both factors there is no f.order. */
void factorize(queue *q, factorization f, wanted_factors wanted);
/* Fills in f.order and f.findings, given f.lu and f.pivots. */
void examine_factors(queue *q, factorization f);

/* Both triangular solves in place, without the row swaps. */
void substitute_both(queue *q, view packed, unsigned flags, view b);
/* X with A X = B; `flags` are crout_lu_solve's. X may be B. */
void solve_with(queue *q, factorization f, unsigned flags, view b, view x);
/* `spare` is as large as X, and may be f.lu if that isn't needed again. */
void invert_with(queue *q, factorization f, view x, view spare);

/* Delivers the verdict on X, which came from factors with these findings. */
void judge_result(queue *q, view findings, view x, verdict_sink sink);

#endif

/* Whole operations on square matrices, with verdicts. */
#ifndef CROUT_CHECKING_SQUARE_H
#define CROUT_CHECKING_SQUARE_H

#include "algorithms/factorization.h"

/* Whether settings.check applies. An empty matrix has nothing to check. */
bool is_checked(const queue *q, view a);

void solve(queue *q, view a, view b, view x, verdict_sink sink);
void invert(queue *q, view a, view x, verdict_sink sink);
void determinant(queue *q, view a, determinant_sink determinants, verdict_sink sink);

/* The same from factors, which may be those of one matrix beside a batch. */
void solve_factored(queue *q, factorization f, unsigned flags, view b, view x, verdict_sink sink);
void invert_factored(queue *q, factorization f, view x, verdict_sink sink);
void determinant_factored(queue *q, factorization f, determinant_sink determinants, verdict_sink sink);

#endif

/* The mixed-precision solve: single-precision factors, refined to a double-precision solution. */
#ifndef CROUT_CHECKING_MIXED_H
#define CROUT_CHECKING_MIXED_H

#include "algorithms/factorization.h"

typedef void solver(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink);

/* Waits for the host. A is f64 or c128, and X isn't empty. */
void solve_mixed(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink, solver *fall_back);

#endif

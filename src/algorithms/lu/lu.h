/* LU with partial pivoting. */
#ifndef CROUT_ALGORITHMS_LU_LU_H
#define CROUT_ALGORITHMS_LU_LU_H

#include "algorithms/steps.h"

/* A determinant needs U alone, so the later row swaps can leave L's columns out. */
typedef enum wanted_factors { BOTH_FACTORS, UPPER_FACTOR } wanted_factors;

/* P A = L U in place: the arithmetic alone. */
void factor_in_place(queue *q, view a, view pivots, wanted_factors wanted);

/* The whole operation, with verdicts. */
void lu(queue *q, view a, view packed, view pivots, verdict_sink sink);

double lu_operation_count(view a);

#endif

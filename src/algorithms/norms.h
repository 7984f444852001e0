/* Matrix norms. */
#ifndef CROUT_ALGORITHMS_NORMS_H
#define CROUT_ALGORITHMS_NORMS_H

#include "algorithms/steps.h"

/* `out` has a 1 x 1 member of the real type for each of A's. */
void matrix_norm(queue *q, crout_norm_kind kind, view a, view out);

#endif

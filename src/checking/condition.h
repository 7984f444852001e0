/* Hager and Higham's estimate of the 1-norm of an inverse, as in LAPACK's gecon. */
#ifndef CROUT_CHECKING_CONDITION_H
#define CROUT_CHECKING_CONDITION_H

#include "algorithms/factorization.h"

/* Puts the estimate into each member's condition_state. */
void estimate_condition(queue *q, factored f, view conditions);

#endif

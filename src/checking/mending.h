/* Where pivot growth spoils a checked result, QR factors give it instead. That waits for the host, and takes the spoilt
 * members one by one, so their bits don't depend on the others. */
#ifndef CROUT_CHECKING_MENDING_H
#define CROUT_CHECKING_MENDING_H

#include "algorithms/factorization.h"

/* These are square.h's operations. They mend only if `wanted`. */
void solve_and_mend(queue *q, bool wanted, const factorization *method, view a, view b, view x, verdict_sink sink);
void invert_and_mend(queue *q, bool wanted, const factorization *method, view a, view x, verdict_sink sink);
void determinant_and_mend(queue *q, bool wanted, const factorization *method, view a, determinant_sink determinants,
                          verdict_sink sink);

#endif

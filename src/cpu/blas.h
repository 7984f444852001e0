/* Products by the system's BLAS. */
#ifndef CROUT_CPU_BLAS_H
#define CROUT_CPU_BLAS_H

#include "backend/queue.h"

/* c = alpha a b + beta c, on the BLAS's own threads. Returns false, having done nothing, if the BLAS can't express the
 * views, if memory is limited, or if its threads are in another floating-point mode. Fails the queue if there is none.
 */
bool blas_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta);

#endif

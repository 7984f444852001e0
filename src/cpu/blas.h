/* The system's BLAS, which is loaded when it is first needed. */
#ifndef CROUT_CPU_BLAS_H
#define CROUT_CPU_BLAS_H

#include "backend/queue.h"

/* Its name and version; or NULL, with the reason in `problem`. */
const char *blas_description(const char **problem);

/* c = alpha a b + beta c, on BLAS's own threads. Returns false, having done nothing, if BLAS can't
 * express the views. Fails the queue if there is no BLAS. */
bool blas_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta);

#endif

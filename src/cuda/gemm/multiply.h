#ifndef CROUT_CUDA_GEMM_MULTIPLY_H
#define CROUT_CUDA_GEMM_MULTIPLY_H

#include "backend/queue.h"

/* The back end's multiply. */
void cuda_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta);

#endif

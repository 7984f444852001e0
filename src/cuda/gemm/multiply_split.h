/* The split product's host side. */
#ifndef CROUT_CUDA_GEMM_MULTIPLY_SPLIT_H
#define CROUT_CUDA_GEMM_MULTIPLY_SPLIT_H

#include "backend/queue.h"
#include "cuda/gemm/split.h"

/* Whether the split product can take `p` on this queue, however slowly. */
bool split_applies(queue *q, product p);

/* Runs the split product, in pieces if it is large or memory is short. C must have a row stride of 1. Returns false,
 * having done nothing, if there is no memory even for small pieces. */
bool multiply_split(queue *q, product p);

#endif

/* The split product's host side. */
#ifndef CROUT_CUDA_GEMM_MULTIPLY_SPLIT_H
#define CROUT_CUDA_GEMM_MULTIPLY_SPLIT_H

#include "backend/queue.h"
#include "cuda/gemm/split.h"

/* The least depth at which the error bound has room for the split. Older tensor cores keep fewer bits as they add. */
int split_min_depth(const launch_target *target);
/* Whether the split product can take this work, however slowly. */
bool split_applies(const launch_target *target, int type, int64_t depth, bool strict);

/* Launches the form of the planes' product that suits the target. */
cudaError_t launch_split_product(const launch_target *target, const product *p, const split_space *space,
                                 schedule_plan scheduling);

/* Runs the split product, in pieces if it is large or memory is short. C must have a row stride of 1. Returns false,
 * having done nothing, if there is no memory even for small pieces. */
bool multiply_split(queue *q, product p);

#endif

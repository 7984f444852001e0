/* Products that would leave most of any tile empty. */
#ifndef CROUT_CUDA_GEMM_MULTIPLY_THIN_H
#define CROUT_CUDA_GEMM_MULTIPLY_THIN_H

#include "cuda/gemm/plan.h"

/* Takes an oriented product. Returns false, having done nothing, if `otherwise` is the better plan. */
bool multiply_thin(queue *q, product p, product_plan otherwise);

#endif

/* The int8 product's host side. */
#ifndef CROUT_CUDA_GEMM_INT8_MULTIPLY_H
#define CROUT_CUDA_GEMM_INT8_MULTIPLY_H

#include "cuda/gemm/int8/int8.h"

/* The entries' own multiply-adds per microsecond on one multiprocessor, in the kernel that multiplies planes. */
double int8_kernel_rate(const launch_target *target, int type);
/* The microseconds that `p` takes in one piece, on dense data. */
double int8_time(const launch_target *target, product p);

/* Runs the int8 product, in pieces if it is large or memory is short. Returns false, having done nothing, if the
 * pieces that there is memory for would be slower than plain arithmetic. */
bool multiply_int8(queue *q, product p);
/* The same for a test, with pieces of any size. It gives the guard's decisions on the last part of the depth. */
const int8_decision *multiply_int8_at_any_cost(queue *q, product p);

#endif

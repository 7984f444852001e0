/* The choice of kernel for a product. */
#ifndef CROUT_CUDA_GEMM_PLAN_H
#define CROUT_CUDA_GEMM_PLAN_H

#include "backend/queue.h"
#include "cuda/gemm/product.h"

/* A method's CROUT_METHOD_ flag. */
unsigned method_flag(product_method method);

typedef struct product_plan {
    product_method method;
    tile_size tile;  /* the plain and the mma method have several */
    int64_t split_k; /* the slices of the depth, which are multiplied side by side and then summed */
} product_plan;

/* Returns `p` or its transpose, whichever the kernels prefer. The functions below expect that. */
product oriented_product(product p);

/* Returns the fastest plan or, unless `with_scratch`, the fastest that needs no scratch memory. The choice depends on
 * shapes, layouts, settings and the device, but never on values or timings. */
product_plan plan_product(queue *q, product p, bool with_scratch);

/* Where the last wave of large tiles would be nearly empty, returns how many columns fill whole waves, so that the rest
 * can be a product of its own. Otherwise returns 0. */
int64_t cols_in_whole_waves(queue *q, product p, product_plan plan);

/* The method of a large product with aligned operands, and its real operations per second. */
product_method large_product_method(const launch_target *target, int type, bool strict);
double large_product_rate(const launch_target *target, int type, bool strict);

/* The estimate, in microseconds, that plans are compared by. */
double time_of_plan(queue *q, product p, product_plan plan);

/* The most of so many tiles that one block of a persistent kernel should take. */
int64_t max_run_for(queue *q, int64_t tiles);
schedule_plan plan_schedule(queue *q, product p, product_plan plan);

/* Whether the kernel writes to scratch memory, from which a second one updates C. Split-K does, and so does the split
 * product if C's columns aren't contiguous. */
bool sums_in_scratch(product p, product_plan plan);

/* Whether it then takes all members at once, and not in turn. */
static inline bool slices_whole_batch(product_plan plan)
{
    return plan.method == METHOD_PLAIN || plan.method == METHOD_MMA;
}

/* Returns false, having done nothing, if scratch memory is short. */
bool multiply_by_plan(queue *q, product p, product_plan plan);

#endif

/* The choice of kernel for a product. */
#ifndef CROUT_CUDA_GEMM_PLAN_H
#define CROUT_CUDA_GEMM_PLAN_H

#include "backend/queue.h"
#include "cuda/gemm/product.h"

typedef enum product_method { METHOD_PLAIN, METHOD_MMA, METHOD_TMA, METHOD_SPLIT } product_method;

typedef struct product_plan {
    product_method method;
    tile_size tile;  /* of the plain and the tensor method */
    int64_t split_k; /* of the depth, which are multiplied side by side and then summed */
} product_plan;

/* `p` or its transpose, whichever the kernels prefer. The functions below expect that. */
product oriented_product(product p);

/* The fastest plan; unless `with_scratch`, the fastest that needs none. It depends on shapes, settings and the device.
 */
product_plan plan_product(queue *q, product p, bool with_scratch);

schedule_plan plan_schedule(queue *q, product p, product_plan plan);

/* Returns false, having done nothing, if scratch memory is short. */
bool multiply_by_plan(queue *q, product p, product_plan plan);

#endif

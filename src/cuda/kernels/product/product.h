/* The launchers of the product kernels. cuda/multiply.c chooses among them. */
#ifndef CROUT_CUDA_KERNELS_PRODUCT_H
#define CROUT_CUDA_KERNELS_PRODUCT_H

#include "cuda/kernels/target.h"

/* c = alpha a b + beta c. Any strides will do, but the kernels are fastest when c runs down its columns. */
typedef struct product {
    view c, a, b;
    scalar alpha, beta;
    int64_t shortfall; /* by how much the last member is less deep than the views say */
} product;

/* The part of c that one block computes. Wider types have smaller tiles under the same name. */
typedef enum tile_size { TILE_THIN, TILE_SMALL, TILE_MEDIUM, TILE_LARGE, TILE_HUGE, TILE_SIZES } tile_size;

typedef struct tile_shape {
    int rows, cols;
} tile_shape;

BEGIN_C_LINKAGE

/* Multiply-adds in the entries' own precision, on any device. */
tile_shape plain_tile_shape(int type, tile_size size);
cudaError_t launch_plain_product(const launch_target *target, const product *p, tile_size size);

/* Double-precision multiply-adds on the tensor cores, for every type. Needs target->hopper. A block takes at most
 * `longest_run` tiles in turn. */
tile_shape tensor_tile_shape(int type, tile_size size);
cudaError_t launch_tensor_product(const launch_target *target, const product *p, tile_size size, int64_t longest_run);

/* c = alpha (the sum of the members of `parts`) + beta c, in a fixed order. `parts` is packed by columns. */
cudaError_t launch_sum_of_parts(const launch_target *target, view c, scalar alpha, view parts, scalar beta);

END_C_LINKAGE

#endif

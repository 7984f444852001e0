/* The launchers of the product kernels. cuda/gemm/multiply.c chooses among them. */
#ifndef CROUT_CUDA_GEMM_PRODUCT_H
#define CROUT_CUDA_GEMM_PRODUCT_H

#include "cuda/arch/target.h"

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

/* How a kernel whose blocks each fill a multiprocessor takes its scheduling. */
typedef struct schedule_plan {
    int64_t max_run; /* of tiles that a block takes before it gives up its seat */
    bool multicast;  /* of blocks that share an operand, if the kernel can */
} schedule_plan;

/* The capabilities that the kernels need. The plans and the kernels' bodies test the same sets. */
#define MMA_PRODUCT_NEEDS (GPU_FP64_MMA | GPU_CP_ASYNC | GPU_TMA) /* TMA prefetches C */
#define MMA_PIPELINE_NEEDS (MMA_PRODUCT_NEEDS | GPU_SETMAXNREG | GPU_LARGE_SHARED)
#define TMA_CLUSTER_NEEDS (GPU_TMA | GPU_CLUSTERS | GPU_SETMAXNREG | GPU_LARGE_SHARED)
#define TMA_PRODUCT_NEEDS (TMA_CLUSTER_NEEDS | GPU_FP64_MMA)

BEGIN_C_LINKAGE

/* Multiply-adds in the entries' own precision, on any device. */
tile_shape plain_tile_shape(int type, tile_size size);
cudaError_t launch_plain_product(const launch_target *target, const product *p, tile_size size);

/* Double-precision multiply-adds on the tensor cores, for every type. Needs MMA_PRODUCT_NEEDS and, from TILE_LARGE up,
 * MMA_PIPELINE_NEEDS. */
tile_shape mma_tile_shape(int type, tile_size size);
cudaError_t launch_mma_product(const launch_target *target, const product *p, tile_size size, schedule_plan scheduling);
/* launch_mma_product hands TILE_LARGE and TILE_HUGE on to this. */
cudaError_t launch_pipelined_mma_product(const launch_target *target, const product *p, tile_size size,
                                         schedule_plan scheduling);

/* The same for one f64 product with a beta of 0 or 1, in which each column of each matrix is contiguous and starts at a
 * multiple of 16 bytes, as C's also end. Given `corner`, it may leave so many of C's last rows and columns undone. */
enum { TMA_TILE_SIDE = 128 };
cudaError_t launch_tma_product(const launch_target *target, const product *p, schedule_plan scheduling,
                               tile_shape *corner);

/* c = alpha (the sum of the members of `slices`) + beta c, in a fixed order. `slices` is packed by columns. */
cudaError_t launch_split_k_reduction(const launch_target *target, view c, scalar alpha, view slices, scalar beta);

END_C_LINKAGE

#endif

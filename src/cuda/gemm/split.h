/* The split product: f32 and c64 on the half-precision tensor cores, by Ootomo and Yokota's method, with scaling and
 * a guard added. It has nothing to do with split-K. C must have a row stride of 1.
 *
 * Each line (row of A, column of B) is scaled by a power of two and split into a high and a low plane of halves. Three
 * products of planes give the result, a guard accepts the entries whose error it can bound, and the rest are redone. */
#ifndef CROUT_CUDA_GEMM_SPLIT_H
#define CROUT_CUDA_GEMM_SPLIT_H

#include "cuda/gemm/product.h"

#define SPLIT_PRODUCT_NEEDS GPU_HALF_MMA
#define SPLIT_WGMMA_NEEDS (TMA_CLUSTER_NEEDS | GPU_WGMMA)

enum {
    SPLIT_LINES = 128, /* the side of a tile, counting real and imaginary parts apart */
    SPLIT_STEP = 64,   /* the depth of one slab of the planes */
    SPLIT_MAX_DEPTH = 1 << 24
};

/* The parts of the scratch memory. */
typedef struct split_space {
    void *planes[2], *facts[2], *summaries[2]; /* A's, then B's */
    undone_tiles undone;
    size_t bytes;
} split_space;

BEGIN_C_LINKAGE

/* Divides `memory` into those parts. With NULL, only the sizes are of use. */
split_space split_space_in(void *memory, const product *p);

/* The planes come first, then either form of their product, and last the partial product for what is undone. */
cudaError_t launch_split_planes(const launch_target *target, const product *p, const split_space *space);
cudaError_t launch_split_wgmma(const launch_target *target, const product *p, const split_space *space,
                               schedule_plan scheduling);
cudaError_t launch_split_mma(const launch_target *target, const product *p, const split_space *space);

END_C_LINKAGE

#endif

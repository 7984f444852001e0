/* The launchers of the product kernels. plan.c chooses among them. */
#ifndef CROUT_CUDA_GEMM_PRODUCT_H
#define CROUT_CUDA_GEMM_PRODUCT_H

#include "cuda/arch/target.h"

#include <math.h>

/* The entries of C that a product is for: those where sign (row - column + offset) isn't negative. So a sign of 0 is
 * all of C, 1 a lower triangle and -1 an upper one. */
typedef struct triangle_of_c {
    int sign;
    int64_t offset;
} triangle_of_c;

HOST_AND_DEVICE bool touches(triangle_of_c t, int64_t top, int64_t left, int64_t rows, int64_t cols)
{
    return t.sign * (top - left + t.offset + (t.sign > 0 ? rows - 1 : 1 - cols)) >= 0;
}

/* Whether the triangle's diagonal, or anything beyond it, lies in the block. */
HOST_AND_DEVICE bool is_cut_by(triangle_of_c t, int64_t top, int64_t left, int64_t rows, int64_t cols)
{
    triangle_of_c opposite = {-t.sign, t.offset};
    return t.sign != 0 && touches(opposite, top, left, rows, cols);
}

/* The area of the part of a strip, `width` wide, that lies left of a diagonal which is `reach` along at its end. */
static inline double area_under_diagonal(double reach, double width)
{
    return reach <= 0 ? 0 : reach <= width ? reach * reach / 2 : width * (reach - width / 2);
}

/* About the share of C's entries that the triangle has, and never 0. */
static inline double share_of(triangle_of_c t, view c)
{
    double rows = (double)c.rows, cols = (double)c.cols, offset = (double)t.offset;
    double lower = (area_under_diagonal(offset + rows, cols) - area_under_diagonal(offset, cols)) / (rows * cols);
    return t.sign == 0 ? 1 : fmax(t.sign > 0 ? lower : 1 - lower, 1 / (rows * cols));
}

/* What the guard of an emulated product leaves to plain arithmetic. Each square tile of C has a bit for each of its
 * columns. */
typedef struct undone_tiles {
    uint32_t *words;
    int side;
    int64_t down, across;
} undone_tiles;

/* Which lines of C belong to different members of a folded batch, and so must not affect each other's bits. */
typedef enum folded_lines { FOLDED_ROWS = -1, NOT_FOLDED, FOLDED_COLUMNS } folded_lines;

/* c = alpha a b + beta c. Any strides will do, but the kernels are fastest when c runs down its columns. */
typedef struct product {
    view c, a, b;
    scalar alpha, beta;
    int64_t shortfall;      /* how much less deep the last member is than the views say; split-K needs that */
    triangle_of_c triangle; /* only the partial, the split and the int8 product take one */
    bool shares_lines; /* A's first rows are B's first columns, so the split product needs only the longer of the two */
    /* If not 0, split-K of a batch: C has a member for each slice of each of A's and B's, slice by slice. The slices
     * lie this much depth apart, and the last of each has the shortfall. Only the plain and the mma product take it. */
    int64_t slice_depth;
    folded_lines folded;
    const int32_t *skip; /* NULL, or a flag on the device: while it is set, the kernels do nothing */
} product;

typedef enum product_method { METHOD_PLAIN, METHOD_MMA, METHOD_TMA, METHOD_SPLIT, METHOD_INT8 } product_method;

/* The method that takes any product. The FP64 tensor cores do IEEE multiply-adds too, but in double precision. */
static inline product_method general_method(const launch_target *target, int type, bool strict)
{
    return prefers_fp64_mma(target, type) && !(strict && is_single(type)) ? METHOD_MMA : METHOD_PLAIN;
}

/* The part of c that one block computes. Wider types have smaller tiles under the same name. */
typedef enum tile_size { TILE_THIN, TILE_SMALL, TILE_MEDIUM, TILE_LARGE, TILE_HUGE } tile_size;
enum { TILE_SIZES = TILE_HUGE + 1 };

typedef struct tile_shape {
    int rows, cols;
} tile_shape;

/* How a persistent kernel, whose blocks each fill a multiprocessor, goes through its tiles. */
typedef struct schedule_plan {
    int64_t max_run; /* the tiles that a block takes before it exits and frees its multiprocessor */
    bool multicast;  /* whether clusters of two blocks share their loads of B, if the kernel can do that */
} schedule_plan;

/* Dot products have tiles of at most this side. `lanes` share the depth of a tile, or of one of its slices. */
enum { DOT_SIDE = 4 };
typedef struct dot_plan {
    int lanes;
    int64_t slices;
} dot_plan;

/* The capabilities that the kernels need. The plans and the kernels' bodies test the same sets. */
#define MMA_PRODUCT_NEEDS (GPU_FP64_MMA | GPU_CP_ASYNC)
#define MMA_PIPELINE_NEEDS (MMA_PRODUCT_NEEDS | GPU_TMA | GPU_SETMAXNREG)
#define TMA_CLUSTER_NEEDS (GPU_TMA | GPU_CLUSTERS | GPU_SETMAXNREG)
#define TMA_PRODUCT_NEEDS (TMA_CLUSTER_NEEDS | GPU_FP64_MMA | GPU_FP64_MMA_M16)

BEGIN_C_LINKAGE

/* The plain product uses FMA in the entries' own precision, on any device. */
tile_shape plain_tile_shape(int type, tile_size size);
cudaError_t launch_plain_product(const launch_target *target, const product *p, tile_size size);

/* These two use FMA too, for a short depth and for a small C. With several slices, the second leaves their sums in
 * `sums` for launch_split_k_reduction. */
cudaError_t launch_shallow_product(const launch_target *target, const product *p);
cudaError_t launch_dot_products(const launch_target *target, const product *p, dot_plan plan, void *sums);

/* The mma product uses the FP64 tensor cores, for every type. It needs MMA_PRODUCT_NEEDS and, from TILE_LARGE up,
 * MMA_PIPELINE_NEEDS. */
tile_shape mma_tile_shape(int type, tile_size size);
cudaError_t launch_mma_product(const launch_target *target, const product *p, tile_size size, schedule_plan scheduling);
/* launch_mma_product hands TILE_LARGE and TILE_HUGE on to this. */
cudaError_t launch_pipelined_mma_product(const launch_target *target, const product *p, tile_size size,
                                         schedule_plan scheduling);

/* The TMA product takes one f64 product with a beta of 0 or 1. Each column of each matrix must be contiguous and start
 * at a multiple of 16 bytes, and C's must end at one too. If `corner` is given, the kernel may leave C's last rows and
 * columns undone, and says there how many. If `only_if` is given, it does nothing while that word on the device is 0.
 */
enum { TMA_TILE_SIDE = 128 };
cudaError_t launch_tma_product(const launch_target *target, const product *p, schedule_plan scheduling,
                               tile_shape *corner, const int32_t *only_if);

/* The partial products use the general method. The first redoes what a guard has left undone. The second does a
 * triangle, and there a block of a persistent kernel takes at most `max_run` tiles. */
cudaError_t launch_partial_product(const launch_target *target, const product *p, undone_tiles undone);
cudaError_t launch_triangle_product(const launch_target *target, const product *p, bool strict, int64_t max_run);
/* Both hand the mma method's large tiles on to this. `undone` may have no words. */
cudaError_t launch_pipelined_partial_product(const launch_target *target, const product *p, undone_tiles undone,
                                             int64_t max_run);

/* Finishes split-K: c = alpha (the sum of the members of `slices`) + beta c, in a fixed order and within the product's
 * triangle. `slices` is packed by columns, and each of its members has those of C side by side. */
cudaError_t launch_split_k_reduction(const launch_target *target, const product *p, view slices);

END_C_LINKAGE

#endif

/* The int8 product: any type on the int8 tensor cores, by Ozaki's second scheme, with a guard added.
 *
 * Each line (row of A, column of B) is scaled by a power of two and rounded to integers. Their product is taken modulo
 * some coprime numbers below 257, each an exact product of bytes, and the Chinese remainder theorem rebuilds it. So the
 * only rounding before the last is that of the operands. Before any of that work, the guard finds how many moduli the
 * data needs, and leaves to plain arithmetic the tiles that would need too many.
 *
 * A plane holds the residues for one modulus. A complex modulus has two, since it has a square root s of -1: the
 * products of re + s im and of re - s im stand for the whole complex product. */
#ifndef CROUT_CUDA_GEMM_INT8_INT8_H
#define CROUT_CUDA_GEMM_INT8_INT8_H

#include "cuda/gemm/product.h"

#define INT8_PRODUCT_NEEDS GPU_INT8_MMA
#define INT8_WGMMA_NEEDS (TMA_CLUSTER_NEEDS | GPU_WGMMA)

enum {
    INT8_STRIP = 16,       /* the lines that share a record of facts */
    INT8_LINES = 128,      /* the lines of a slab. A block multiplies one slab of A by two of B. */
    INT8_GUARD_SIDE = 256, /* of the tiles that the guard accepts or rejects */
    INT8_STEP = 128,       /* the depth is padded to a multiple of this */
    INT8_MAX_SIDE = 1 << 15,
    INT8_MAX_DEPTH = 1 << 16, /* the most products of bytes whose sum fits in 32 bits */
    INT8_FACTS = 6
};

/* The guard's decision on one member. */
typedef struct int8_decision {
    int32_t moduli;  /* 0 if no tile is accepted */
    int32_t bits[2]; /* log2 of the largest scaled 2-norm of a line of A and of B, in 256ths */
    int32_t rejected_tiles;
    int32_t is_all_native; /* every tile is rejected, and left to a product that was launched for that case */
} int8_decision;

/* One operand's part of the scratch memory. The planes are those of the current piece's lines alone. */
typedef struct int8_operand {
    view lines;
    int32_t *norms, *facts;
    unsigned char *planes;
    int64_t first, count; /* the piece's lines */
} int8_operand;

typedef struct int8_job {
    product p;
    int8_operand operands[2];
    int8_decision *decisions;
    undone_tiles undone;
    unsigned char *sums; /* the planes of the current piece of C */
    int max_moduli;
    int line_bytes; /* the depth of a slab: 128 for wgmma, and 64 for mma.sync */
    /* The guard's costs, as multiples of the time of one tile for one modulus. */
    float native_tile_cost, modulus_cost;
    bool has_whole_fallback;
} int8_job;

static inline int planes_per_modulus(int type)
{
    return is_complex(type) ? 2 : 1;
}

BEGIN_C_LINKAGE

/* The moduli that dense data needs, and the most that there are for a type. */
int int8_usual_moduli(int type);
int int8_moduli_limit(int type);

/* These two look at the whole product. */
cudaError_t launch_int8_facts(const launch_target *target, const int8_job *job);
cudaError_t launch_int8_guard(const launch_target *target, const int8_job *job);
/* These do the current piece. Bits 0 and 1 of `operands` ask for the residues of A and of B. */
cudaError_t launch_int8_residues(const launch_target *target, const int8_job *job, unsigned operands);
cudaError_t launch_int8_wgmma(const launch_target *target, const int8_job *job, int64_t max_run);
cudaError_t launch_int8_mma(const launch_target *target, const int8_job *job);
cudaError_t launch_int8_rebuild(const launch_target *target, const int8_job *job);

END_C_LINKAGE

#endif

/* Whole operations on batches of small matrices: threads over the batch, and a matrix in each vector lane. */
#ifndef CROUT_CPU_SMALL_H
#define CROUT_CPU_SMALL_H

#include "backend/backend.h"

typedef enum small_operation {
    SMALL_MULTIPLY,
    SMALL_TRSM,
    SMALL_FACTOR,
    SMALL_SOLVE,
    SMALL_SOLVE_FACTORED,
    SMALL_INVERT,
    SMALL_DETERMINANT,
    SMALL_QR,
    SMALL_APPLY_Q
} small_operation;

/* The fields that an operation has no use for are left zero. */
typedef struct small_job {
    small_operation operation;
    const view *a, *b, *out, *pivots, *tau;
    const triangle_pair *factors;
    scalar alpha, beta;
    bool unit, check, by_adjoint;
    bool is_definite; /* A is Hermitian and given by its lower triangle, and gets no row swaps */
    const verdict_sink *sink;
    const determinant_sink *determinants;
} small_job;

/* The most rows or columns for each way of working. Beyond them a group of lanes, or one matrix, outgrows the cache. */
enum { MAX_EDGE_IN_LANES = 32, MAX_PRODUCT_EDGE_IN_LANES = 6, MAX_EDGE_ONE_BY_ONE = 128 };

/* The most lanes of any kernel, and the most matrices that an operation holds at once in them. */
enum { MAX_LANES = 16, MAX_GRIDS = 6 };

/* With operands of up to `edge` rows and columns, the workspace holds MAX_GRIDS squares of edge + 2 packs for a kernel
 * that works in lanes. For one that doesn't, it holds WORKSPACE_BYTES and then two such squares of entries. */
typedef void small_kernel(const small_job *job, int64_t first, int64_t end, void *workspace);

/* Each of these returns false, having done nothing, if the matrices are too large or too few to gain by it. */
bool multiply_small(queue *q, view c, scalar alpha, view a, view b, scalar beta);
bool trsm_small(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink);
bool lu_small(queue *q, view a, view lu, view pivots, verdict_sink sink);
bool solve_small(queue *q, view a, view b, view x, verdict_sink sink);
bool solve_factored_small(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink);
bool invert_small(queue *q, view a, view x, verdict_sink sink);
bool determinant_small(queue *q, view a, determinant_sink determinants, verdict_sink sink);
bool cholesky_small(queue *q, view a, view l, verdict_sink sink);
bool solve_definite_small(queue *q, view a, view b, view x, verdict_sink sink);
bool invert_definite_small(queue *q, view a, view x, verdict_sink sink);
bool determinant_definite_small(queue *q, view a, determinant_sink determinants, verdict_sink sink);
bool qr_in_lanes(queue *q, view a, view packed, view tau, verdict_sink sink);
bool apply_q_in_lanes(queue *q, view packed, view tau, bool adjoint, view b, view x);

/* Returns d times `factor`. To save time, the mantissa is put into normal form only near the ends of the range. */
static inline crout_determinant extend_determinant(crout_determinant d, scalar factor)
{
    scalar x = d.mantissa, product = {x.re * factor.re - x.im * factor.im, x.re * factor.im + x.im * factor.re};
    double size = fabs(product.re) + fabs(product.im);
    if (size > 0x1p-500 && size < 0x1p500)
        return (crout_determinant){product, d.exponent};
    return determinant_product(make_determinant(x, d.exponent), make_determinant(factor, 0));
}

#endif

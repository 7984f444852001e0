/* The interface to a factorisation of square matrices. Checking, mixed precision and kept factors know nothing else
 * about one, so they serve every factorisation alike. */
#ifndef CROUT_ALGORITHMS_FACTORIZATION_H
#define CROUT_ALGORITHMS_FACTORIZATION_H

#include "algorithms/steps.h"

typedef struct factorization factorization;

/* A matrix, or a batch, and its factors. A part that the factorisation has no use for is nothing(). */
typedef struct factored {
    const factorization *method;
    view packed;   /* the factors */
    view pivots;   /* the row swaps */
    view order;    /* the factors are those of the matrix whose row i is row order(i) of A */
    view findings; /* what the factors show, for each member */
    view tau;      /* the scalars of the reflectors */
} factored;

/* A determinant alone can leave some of the work undone. */
typedef enum factor_use { FOR_ANY_USE, FOR_DETERMINANT } factor_use;

/* How a matrix may be scaled before it is factored. */
typedef enum scaling_kind {
    SCALED_EVENLY,           /* by one power of two, which keeps any structure and the condition number */
    SCALED_BY_ROWS_AND_COLS, /* each row and each column by its own */
    SCALED_SYMMETRICALLY     /* each row like its column, so that the diagonal comes near 1 */
} scaling_kind;

struct factorization {
    scaling_kind scaling;
    bool is_hermitian;     /* a matrix is given by its lower triangle */
    uint32_t report_flags; /* what checked results from these factors say of themselves */
    /* The parts that the factors of `a` need, laid out as the back end likes them, and with no data yet. */
    factored (*shapes)(queue *q, view a);
    /* Fills in every part of `f` from `a`, which may be f.packed. */
    void (*factor)(queue *q, factored f, view a, factor_use use);
    /* Puts into each member's condition_state how far the factors of `a`, under these scales, have grown.
     * It is NULL if they never do. */
    void (*note_growth)(queue *q, factored f, view a, scale_exponents scales, view conditions);
    /* Solves in place with the factors, leaving out f.order. `flags` are crout_lu_solve's. */
    void (*substitute)(queue *q, factored f, unsigned flags, view b);
    /* `spare` is as large as X, and may be f.packed if that isn't needed again. */
    void (*invert)(queue *q, factored f, view x, view spare);
    /* `factor` and then `invert`, which may overlap. It uses f.packed up. */
    void (*factor_and_invert)(queue *q, factored f, view a, view x);
    /* Delivers each determinant times 2^exponent. `exponents` may be nothing(). */
    void (*determinant)(queue *q, factored f, view exponents, determinant_sink sink);
    /* The back end's fast paths for this factorisation. Without them it serves only checked.h and kept.h. */
    const fused_operations *(*fused)(const backend *table);
};

/* Gives memory to a shape from shaped(), as scratch_view does. On a failure it fails the queue. */
typedef struct allocator {
    view (*take)(queue *q, view shape, void *owner);
    void *owner;
} allocator;

extern const allocator scratch_allocator;

factored allocate_factors(queue *q, const factorization *method, view a, allocator from);
factored broadcast_factors(factored f, int64_t count);
/* Copies the matrix that `a` stands for, with both of its triangles. */
void copy_whole(queue *q, const factorization *method, view out, view a);
/* The same matrix where it lies or, if need be, in scratch memory. */
view whole_matrix(queue *q, const factorization *method, view a);
/* Factors `a` into new memory. */
factored factor_copy(queue *q, const factorization *method, view a, factor_use use, allocator from);

/* Whole operations from factors, with verdicts but no checking. The factors may be those of one matrix beside a batch.
 * `flags` are crout_lu_solve's, and X may be B. */
void solve_factored(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink);
/* The same by the back end's fast path, or false. It needs only f.packed and any pivots, and inspects factors that come
 * without findings. */
bool solve_factored_at_once(queue *q, factored f, unsigned flags, view b, view x, verdict_sink sink);
void invert_factored(queue *q, factored f, view x, verdict_sink sink);
void determinant_factored(queue *q, factored f, determinant_sink determinants, verdict_sink sink);

/* This keeps the products' scratch, that of factoring included, within a quarter of a large X. Less would be slow. */
static inline size_t product_bytes_for_inverse(view x)
{
    return (size_t)larger(packed_bytes(x) / 12, 28 << 20);
}

/* Delivers the verdict on X, which came from factors with these findings. */
void judge_result(queue *q, view findings, view x, verdict_sink sink);

#endif

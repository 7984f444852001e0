/* The primitives that the algorithms call, and that the CPU and the GPU implement.
 *
 * Views are in the queue's memory, with any strides, and those of one call have the same count; inputs may be
 * broadcast or conjugated. Unless a slot says otherwise, they have one type and aren't empty. Once the queue has
 * failed, only memory and ordering slots are called. A slot reports its own failure with queue_fail. */
#ifndef CROUT_BACKEND_BACKEND_H
#define CROUT_BACKEND_BACKEND_H

#include "backend/queue.h"
#include "base/determinant.h"
#include "base/verdict.h"

enum { EVENT_COUNT = 4 };

/* What inspect looks at, and what a NaN or Inf there means. */
typedef enum inspection {
    INSPECT_FACTORS, /* every entry, and the diagonal for zeros */
    /* The same of factors just made. Where no update is skipped for a zero, NaN and Inf have reached the diagonal. */
    INSPECT_NEW_FACTORS,
    INSPECT_LOWER,      /* the lower triangle, and the diagonal for zeros */
    INSPECT_UNIT_LOWER, /* what is below the diagonal */
    INSPECT_RESULT      /* every entry; a bad one is FOUND_BAD_RESULT */
} inspection;

/* Whole operations for which a back end has something better than the algorithms. Each returns false, having done
 * nothing, to decline; a slot may be NULL. One with a sink delivers every member's report, sets spoilt results to NaN
 * and, for solve, invert and determinant, does what settings.check asks. An output may be the same view as `b`, or
 * as `a` where there is no `b`. */
typedef struct takeovers {
    bool (*lu)(queue *q, view a, view lu, view pivots, verdict_sink sink);
    bool (*solve)(queue *q, view a, view b, view x, verdict_sink sink);
    bool (*invert)(queue *q, view a, view x, verdict_sink sink);
    bool (*determinant)(queue *q, view a, determinant_sink determinants, verdict_sink sink);
    /* L X = alpha B. Upper and right-hand solves arrive as reversed and transposed views. */
    bool (*trsm)(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink);
    /* The arithmetic alone, in place: P A = L U, and L X = B. */
    bool (*factor)(queue *q, view a, view pivots);
    bool (*substitute)(queue *q, view lower, bool unit, view b);
} takeovers;

/* The block sizes for factoring a given matrix. */
typedef struct lu_tuning {
    int64_t outer_block; /* columns between two updates of the whole trailing matrix */
    int64_t inner_block; /* columns between two updates of the outer block */
    bool by_rows;        /* whether rows beat columns so far that a square matrix is worth transposing twice */
} lu_tuning;

/* `pivots`, `order` and `findings` are columns of CROUT_I32. `moves` is d x 2 of them, and is the outcome of swapping
 * the first d rows in turn: row i comes from row moves(i, 0), and what was in row i goes to row moves(i, 1). */
struct backend {
    /* NULL when there is no memory. Releasing waits for work that may still use it. */
    void *(*allocate)(queue *q, size_t bytes);
    void (*release)(queue *q, void *memory);
    /* Waits on the host for the current stream. */
    void (*finish)(queue *q);
    /* Marks the current stream's work so far; makes the current stream wait for the last such mark. */
    void (*signal)(queue *q, int event);
    void (*await)(queue *q, int event);

    /* Any type, CROUT_I32 too. */
    void (*fill)(queue *q, view out, scalar value);
    /* Converts between types, never from complex to real; CROUT_I32 goes only to itself. May conjugate in place. */
    void (*copy)(queue *q, view out, view in);
    /* out = alpha a + beta b. `b` is not read if beta is 0, and a factor of 1 is not applied. `out` may be a or b. */
    void (*add)(queue *q, view out, scalar alpha, view a, scalar beta, view b);
    /* Of a square matrix, in place. */
    void (*transpose)(queue *q, view a);
    /* c = alpha a b + beta c, with alpha not 0. `c` is not read if beta is 0. Reversals common to two operands have
     * been undone, so negative strides are rare. */
    void (*multiply)(queue *q, view c, scalar alpha, view a, view b, scalar beta);

    /* The most rows that solve_leaf and move_and_solve take. */
    int64_t (*leaf_size)(queue *q, int type);
    /* L X = B in place, by substitution. Never reads above the diagonal, nor on it if `unit`. */
    void (*solve_leaf)(queue *q, view lower, bool unit, view b);

    lu_tuning (*tune_lu)(queue *q, view a);
    /* The most columns that factor_panel takes of a matrix with this type, height and count. */
    int64_t (*panel_width)(queue *q, view a);
    /* P A = L U in place, for no more columns than rows. Pivots are stored plus `offset`; moves count from 0.
     * The pivot is the first entry with the largest |re| + |im|, NaN counting as largest. */
    void (*factor_panel)(queue *q, view panel, view pivots, int64_t offset, view moves);
    /* The moves that some of factor_panel's pivots, less `offset`, amount to. */
    void (*compose_moves)(queue *q, view pivots, int64_t offset, view moves);
    void (*move_rows)(queue *q, view a, view moves);
    /* Moves the rows of `left` and `right`, either of which may be empty, then solves the top of `right` in place. */
    void (*move_and_solve)(queue *q, view unit_lower, view moves, view left, view right);

    /* Row i of P A is row order(i) of A. A pivot out of range swaps nothing, and is FOUND_BAD_PIVOTS. */
    void (*order_rows)(queue *q, view pivots, view order, view findings);
    /* out(i) = in(order(i)) or, if `backwards`, out(order(i)) = in(i). The two don't overlap. */
    void (*permute_rows)(queue *q, view out, view in, view order, bool backwards);

    /* Lowers each member's finding, a 1 x 1 view, to what `a` shows. */
    void (*inspect)(queue *q, view a, inspection kind, view findings);
    /* Delivers each member's report and, where the finding spoils it, sets `result` to NaN. That may be empty. */
    void (*conclude)(queue *q, view findings, view result, verdict_sink sink);
    /* Delivers the product of `diagonal`, negated for each pivot that swaps, and times 2^exponent. NaN for a finding
     * below 0. `diagonal` and `pivots` may have no rows; `exponents`, 1 x 1 of CROUT_I32, may be empty. */
    void (*determinant)(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink);

    const struct takeovers *takeovers;
};

#endif

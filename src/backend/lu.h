/* The primitives of LU with partial pivoting. backend.h's conventions hold.
 *
 * `pivots`, `order` and `findings` are columns of CROUT_I32. `moves` is d x 2 of them, and is the outcome of swapping
 * the first d rows in turn: row i comes from row moves(i, 0), and what was in row i goes to row moves(i, 1). */
#ifndef CROUT_BACKEND_LU_H
#define CROUT_BACKEND_LU_H

#include "backend/fused.h"

/* The block sizes for factoring a given matrix. */
typedef struct lu_tuning {
    int64_t outer_block; /* columns between two updates of the whole trailing matrix */
    int64_t inner_block; /* columns between two updates of the outer block */
    bool by_rows;        /* whether row-major order is so much faster that a square matrix is worth transposing twice */
    bool has_idle_time; /* whether the panels, not the updates, are the limit, so that other work can run beside them */
    int64_t first_block; /* the width of the first outer block, if not 0 */
} lu_tuning;

/* A panel that has been factored, and the columns that still lack its moves and its update. The three views start at
 * its first row. */
typedef struct panel_step {
    view left, done, right;
    view done_moves;
    /* The next panel is the first pivots.rows columns of `right`, below the rows of U. These are factor_panel's. */
    view pivots, moves;
    int64_t offset;
} panel_step;

typedef struct lu_primitives {
    lu_tuning (*tune)(queue *q, view a);
    /* The most columns that factor_panel takes of a matrix with this type, height and count. */
    int64_t (*panel_width)(queue *q, view a);
    /* Takes and prepares the scratch memory through which the blocks of A's panels talk, or returns NULL. It serves
     * one factorisation, whose panels all have different offsets. */
    void *(*take_mailbox)(queue *q, view a);
    /* P A = L U in place, for no more columns than rows. Pivots are stored plus `offset`; moves count from 0.
     * The pivot is the first entry with the largest |re| + |im|, NaN counting as largest. */
    void (*factor_panel)(queue *q, view panel, view pivots, int64_t offset, view moves, void *mailbox);
    /* Finds the moves that some of factor_panel's pivots, less `offset`, amount to. */
    void (*compose_moves)(queue *q, view pivots, int64_t offset, view moves);
    /* Makes those moves, as LAPACK's laswp makes the swaps. */
    void (*move_rows)(queue *q, view a, view moves);
    /* Moves the rows of `left` and `right`, either of which may be empty, then solves the top of `right` in place. */
    void (*move_and_solve)(queue *q, view unit_lower, view moves, view left, view right);

    /* Row i of P A is row order(i) of A. A pivot out of range swaps nothing, and is FOUND_BAD_PIVOTS. */
    void (*order_rows)(queue *q, view pivots, view order, view findings);
    /* out(i) = in(order(i)) or, if `backwards`, out(order(i)) = in(i). The two don't overlap. */
    void (*permute_rows)(queue *q, view out, view in, view order, bool backwards);

    /* move_and_solve, the product that updates the rest of `right`, and factor_panel for the next panel. */
    bool (*fast_panel_step)(queue *q, const panel_step *step);
    /* P A = L U in place, without a verdict. */
    bool (*fast_factor)(queue *q, view a, view pivots);
    /* The same from A into `lu`, with what INSPECT_FACTORS would find, or NULL if a copy and a pass cost no more. */
    void (*factor_and_inspect)(queue *q, view a, view lu, view pivots, view findings, bool for_determinant);
    /* The whole of crout_lu. */
    bool (*fast_lu)(queue *q, view a, view lu, view pivots, verdict_sink sink);
    fused_operations fused;
} lu_primitives;

#endif

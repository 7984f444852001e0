/* The primitives of Householder QR. backend.h's conventions hold.
 *
 * Factors are in LAPACK's packed form, and `tau` is a column. A factorisation stops after as many columns as tau has
 * rows, and only applies its reflectors to any further ones. */
#ifndef CROUT_BACKEND_QR_H
#define CROUT_BACKEND_QR_H

#include "backend/queue.h"
#include "base/rank.h"

/* The compact WY form of some reflectors, whose product is I - V T V^H. Both have their zeros and ones written out. */
typedef struct block_reflector {
    view v, t;
} block_reflector;

typedef struct qr_tuning {
    int64_t outer_block; /* columns between two updates of the whole trailing matrix */
    bool looks_ahead;    /* whether a block is factored while the one before it is still being applied */
    bool by_rows;        /* the layout that V should have */
} qr_tuning;

typedef struct least_squares {
    view a, b, x;
    view norms; /* a row for those of the residual's columns, or nothing() */
    rank_rule rule;
} least_squares;

typedef struct qr_primitives {
    qr_tuning (*tune)(queue *q, view a);
    /* The most columns that factor_panel takes of a matrix with this type, height and count. */
    int64_t (*panel_width)(queue *q, view a);
    /* Factors a panel that is no wider than tall in place, and writes out its reflectors. */
    void (*factor_panel)(queue *q, view panel, view tau, block_reflector h);

    /* The rows of [A B] that one leaf of a tree of factorisations should get, or 0 for no tree. B may be empty. */
    int64_t (*leaf_rows)(queue *q, view a, view b);
    /* Stacks up the square R of each leaf, with zeros below its diagonal. */
    void (*reduce_leaves)(queue *q, view stack, view a, view b);

    /* With a sink that has no `first`, this gives no verdict. It never spoils the factors. */
    bool (*fast_qr)(queue *q, view a, view packed, view tau, verdict_sink sink);
    /* X = Q B or Q^H B. A B without data stands for the identity. */
    bool (*fast_apply)(queue *q, view packed, view tau, bool adjoint, view b, view x);
    /* Solves without pivoting, for an A that is no wider than tall. It delivers the reports or, unless `states` is
     * empty, leaves a rank_state there for each member. */
    bool (*fast_least_squares)(queue *q, const least_squares *problem, view states, verdict_sink sink);
} qr_primitives;

#endif

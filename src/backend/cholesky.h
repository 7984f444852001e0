/* The primitives of Cholesky's factorisation. backend.h's conventions hold. Of a matrix to be factored, only the lower
 * triangle and the real part of the diagonal count. That goes for the fused operations too. */
#ifndef CROUT_BACKEND_CHOLESKY_H
#define CROUT_BACKEND_CHOLESKY_H

#include "backend/fused.h"

/* The block sizes for factoring a given matrix, in columns. */
typedef struct cholesky_tuning {
    int64_t outer_block; /* between two updates of the whole trailing matrix */
    int64_t panel;       /* an outer block is halved until its parts are no wider than this */
    int64_t last_panel;  /* once no more than these are left, they are one panel */
    bool looks_ahead;    /* whether a block is factored while the one before it is still being applied */
} cholesky_tuning;

typedef struct cholesky_primitives {
    cholesky_tuning (*tune)(queue *q, view a);
    /* The first columns of L from those of A, with zeros above the diagonal. `l` may be `a`, unless that is conjugated.
     * A pivot that isn't positive is stored in place of its root, and what depends on it is of no use. */
    void (*factor_panel)(queue *q, view l, view a);

    /* The whole of crout_cholesky, for the lower triangle. */
    bool (*fast_cholesky)(queue *q, view a, view l, verdict_sink sink);
    fused_operations fused;
} cholesky_primitives;

#endif

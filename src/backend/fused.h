/* The fast paths that a back end has for one factorisation: whole operations, such as its kernels for small matrices.
 * Each also does what settings.check asks. backend.h says what holds for all fast paths. */
#ifndef CROUT_BACKEND_FUSED_H
#define CROUT_BACKEND_FUSED_H

#include "backend/queue.h"
#include "base/determinant.h"
#include "base/verdict.h"

typedef struct fused_operations {
    bool (*fast_solve)(queue *q, view a, view b, view x, verdict_sink sink);
    bool (*fast_invert)(queue *q, view a, view x, verdict_sink sink);
    bool (*fast_determinant)(queue *q, view a, determinant_sink determinants, verdict_sink sink);
} fused_operations;

#endif

/* The one table of primitives that the algorithms call, and that the CPU and the GPU each fill in.
 *
 * Views are in the queue's memory, with any strides, and those of one call have the same count; inputs may be
 * broadcast or conjugated. Unless a slot says otherwise, they have one type and aren't empty. Once the queue has
 * failed, only the `runtime` group is called. A slot reports its own failure with queue_fail.
 *
 * A slot named `fast_...` is a fast path: it does in one go what an algorithm would do in many steps. It returns false,
 * having done nothing, to decline. One with a sink delivers every member's report and sets
 * spoilt results to NaN. Its output may be the same view as `b`, or as `a` where there is no `b`. */
#ifndef CROUT_BACKEND_BACKEND_H
#define CROUT_BACKEND_BACKEND_H

#include "backend/checks.h"
#include "backend/cholesky.h"
#include "backend/exact.h"
#include "backend/lu.h"
#include "backend/qr.h"

enum { EVENT_COUNT = 5 };

typedef struct runtime_primitives {
    /* NULL when there is no memory. Releasing waits for work that may still use the memory. */
    void *(*allocate)(queue *q, size_t bytes);
    void (*release)(queue *q, void *memory);
    /* The same from scratch.lender, which only a GPU has, for work in the current stream. Giving back waits for
     * nothing, but is ordered after the work that `user` has been given. */
    void *(*borrow)(queue *q, size_t bytes);
    void (*give_back)(queue *q, void *memory, size_t bytes, stream_role user);
    /* Copies bytes from the queue's memory to the host, once the current stream has got this far. */
    void (*read_back)(queue *q, void *to, const void *from, size_t bytes);
    /* Waits on the host for the current stream. */
    void (*finish)(queue *q);
    /* `signal` records an event in the current stream, and `await` makes that stream wait for its last record. */
    void (*signal)(queue *q, int event);
    void (*await)(queue *q, int event);
} runtime_primitives;

/* What a copy of a lower triangle has above its diagonal. */
typedef enum upper_part {
    UPPER_ZEROS,
    UPPER_MIRRORED /* the triangle's adjoint, which also drops the imaginary parts of the diagonal */
} upper_part;

typedef struct elementwise_primitives {
    /* Any type. CROUT_I64 takes only 0. */
    void (*fill)(queue *q, view out, scalar value);
    /* Converts between types, never from complex to real; an integer type goes only to itself. May conjugate in place.
     */
    void (*copy)(queue *q, view out, view in);
    /* Copies what is on and below the diagonal of a matrix that is no wider than tall, and square if it is mirrored.
     * `out` may be `in`, unless that is conjugated. */
    void (*copy_lower)(queue *q, view out, view in, upper_part upper);
    /* out = alpha a + beta b. `b` is not read if beta is 0, and a factor of 1 is not applied. `out` may be a or b. */
    void (*add)(queue *q, view out, scalar alpha, view a, scalar beta, view b);
    /* Exchanges the first `lines` rows of a square matrix with as many columns. With all of them, that transposes it.
     */
    void (*transpose)(queue *q, view a, int64_t lines);
} elementwise_primitives;

typedef struct gemm_primitives {
    /* c = alpha a b + beta c, with alpha not 0. `c` is not read if beta is 0. Reversals common to two operands have
     * been undone, so negative strides are rare. */
    void (*multiply)(queue *q, view c, scalar alpha, view a, view b, scalar beta);
    /* The same on and below the diagonal of a c that is no wider than tall. The rest is neither read nor written. */
    void (*multiply_lower)(queue *q, view c, scalar alpha, view a, view b, scalar beta);
} gemm_primitives;

/* The factors of LU or of Cholesky, which are both two triangles in one square. */
typedef struct triangle_pair {
    view packed;
    view pivots;     /* without data, `packed` is Cholesky's L */
    view findings;   /* without data, the factors have still to be inspected */
    bool transposed; /* `packed` is the transpose of LU's: the upper triangle has the ones, and the swaps come last */
} triangle_pair;

/* Upper and right-hand solves arrive as lower ones on reversed and transposed views. */
typedef struct trsm_primitives {
    /* The most rows that solve_leaf, and LU's move_and_solve, take. */
    int64_t (*leaf_size)(queue *q, int type);
    /* L X = B in place, by substitution. Never reads above the diagonal, nor on it if `unit`. */
    void (*solve_leaf)(queue *q, view lower, bool unit, view b);
    /* L X = B in place, of any size, without a verdict. */
    bool (*fast_substitute)(queue *q, view lower, bool unit, view b);
    /* L X = alpha B. */
    bool (*fast_trsm)(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink);
    /* The whole of a solve from factors. */
    bool (*fast_solve_factored)(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink);
} trsm_primitives;

struct backend {
    const runtime_primitives *runtime;
    const elementwise_primitives *elementwise;
    const gemm_primitives *gemm;
    const trsm_primitives *trsm;
    const lu_primitives *lu;
    const cholesky_primitives *cholesky;
    const qr_primitives *qr;
    const check_primitives *checks;
    const exact_primitives *exact;
};

#endif

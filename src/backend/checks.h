/* The further primitives that norms, condition estimates and refinement need. backend.h's conventions hold. */
#ifndef CROUT_BACKEND_CHECKS_H
#define CROUT_BACKEND_CHECKS_H

#include "backend/queue.h"
#include "checking/device/task.h"

/* Entry (i, j) counts as multiplied by 2^(rows(i) + cols(j)). Each is a column of CROUT_I32, or nothing(). */
typedef struct line_shifts {
    view rows, cols;
} line_shifts;

static inline line_shifts exchanged(line_shifts s)
{
    line_shifts other = {s.cols, s.rows};
    return other;
}

/* What a survey finds out about a row. NaN comes through all but the first. */
typedef enum measure {
    MEASURE_EXPONENT, /* exponent_of its largest part */
    MEASURE_LARGEST,  /* of the moduli */
    MEASURE_SUM,
    MEASURE_SQUARES
} measure;

enum { MAX_RESIDUAL_COLUMNS = 8 };

/* R = B - A X and W = |B| + |A| |X|, with |re| + |im| for an entry's size. All but A are in double precision and
 * packed by columns. */
typedef struct residual_views {
    view b, x, r, w;
} residual_views;

typedef struct check_primitives {
    /* Copies bytes from the queue's memory to the host, once the current stream has got this far. */
    void (*read_back)(queue *q, void *to, const void *from, size_t bytes);
    /* `out` is a column of CROUT_F64, with an entry for each row. */
    void (*survey)(queue *q, view out, measure kind, view a, line_shifts s);
    /* Converts as it shifts, rounding once. With `sizes`, a real `out` gets |re| + |im|. `out` may be `in`. */
    void (*rescale)(queue *q, view out, view in, line_shifts s, bool sizes);
    void (*residual)(queue *q, view a, line_shifts s, residual_views v);
    /* Calls perform_task for each column of each member of t->extent. */
    void (*run)(queue *q, const task *t);
} check_primitives;

extern const check_primitives cpu_checks, cuda_checks;

#endif

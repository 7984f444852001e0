/* An LU in progress, and the steps that factor.c schedules. Each runs in the queue's current stream. */
#ifndef CROUT_ALGORITHMS_LU_ELIMINATION_H
#define CROUT_ALGORITHMS_LU_ELIMINATION_H

#include "algorithms/lu/lu.h"

/* The columns from `first` up to `end`. */
typedef struct span {
    int64_t first, end;
} span;

/* An outer block. Its strips also update the next block's first strip, up to `reach`, which can then start at once. */
typedef struct stage {
    span columns;
    int64_t reach;
} stage;

typedef struct elimination {
    queue *q;
    view a, pivots;
    view block_moves, strip_moves;
    void *mailbox;
    factor_use use;
    struct upper_inverse *inverse; /* or NULL */
    bool is_turned;                /* A is stored as its transpose before and after */
    bool looks_ahead;
} elimination;

static inline int64_t width(span s)
{
    return s.end - s.first;
}

static inline span span_within(span whole, int64_t first, int64_t step)
{
    return (span){first, smaller(first + step, whole.end)};
}

static inline view moves_of(const elimination *e, span strip)
{
    return row_range(e->strip_moves, strip.first, strip.end);
}

/* Gives `left` and `right` the row swaps of the `done` columns, and makes the top of `right` a part of U. */
void update_rows(const elimination *e, span done, view moves, span left, span right);
void update_below(const elimination *e, span done, span right);
void compose_moves(const elimination *e, span done, view moves);
/* Factors a strip, and touches no other columns. A strip wider than a panel is done in quarters. */
void factor_strip(const elimination *e, span strip, view moves);
/* Brings the rest of the stage up to date with the `done` strip and factors the next, if the back end can do both at
 * once. */
bool apply_and_factor(const elimination *e, stage s, span done, span next);

#endif

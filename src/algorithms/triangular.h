/* Triangular solves and inverses. Every case comes down to a lower triangle on the left, through views. */
#ifndef CROUT_ALGORITHMS_TRIANGULAR_H
#define CROUT_ALGORITHMS_TRIANGULAR_H

#include "algorithms/steps.h"

/* These do the arithmetic alone. `flags` are crout_trsm's. */
void substitute(queue *q, unsigned flags, view t, view b);             /* in place */
void invert_by_substitution(queue *q, unsigned flags, view t, view x); /* x must not overlap t */

/* These are whole operations, with verdicts. */
void trsm(queue *q, unsigned flags, scalar alpha, view t, view b, view x, verdict_sink sink);
void invert_triangle(queue *q, unsigned flags, view t, view x, verdict_sink sink);

/* The most rows that the back end solves in one step. */
int64_t leaf_size(queue *q, int type);

#endif

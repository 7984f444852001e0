/* The slots of cpu_backend, which backend.h describes. */
#ifndef CROUT_CPU_PRIMITIVES_H
#define CROUT_CPU_PRIMITIVES_H

#include "backend/backend.h"

/* The most rows of a leaf, and columns of a panel. Larger problems are cut by the algorithms, or go to a fast path. */
enum { CPU_BLOCK = 256 };

void cpu_fill(queue *q, view out, scalar value);
void cpu_copy(queue *q, view out, view in);
void cpu_copy_lower(queue *q, view out, view in, upper_part upper);
void cpu_add(queue *q, view out, scalar alpha, view a, scalar beta, view b);
void cpu_transpose(queue *q, view a, int64_t lines);

void cpu_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta);
void cpu_multiply_lower(queue *q, view c, scalar alpha, view a, view b, scalar beta);
void cpu_solve_leaf(queue *q, view lower, bool unit, view b);
bool cpu_substitute(queue *q, view lower, bool unit, view b);
bool cpu_factor(queue *q, view a, view pivots);
void cpu_factor_panel(queue *q, view panel, view pivots, int64_t offset, view moves, void *mailbox);

void cpu_compose_moves(queue *q, view pivots, int64_t offset, view moves);
void cpu_move_rows(queue *q, view a, view moves);
void cpu_move_and_solve(queue *q, view unit_lower, view moves, view left, view right);
void cpu_order_rows(queue *q, view pivots, view order, view findings);
void cpu_permute_rows(queue *q, view out, view in, view order, bool backwards);

cholesky_tuning cpu_tune_cholesky(queue *q, view a);
void cpu_factor_definite(queue *q, view l, view a);

extern const qr_primitives cpu_qr;
extern const check_primitives cpu_checks;
extern const exact_primitives cpu_exact;

#endif

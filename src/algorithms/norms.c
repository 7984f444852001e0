#include "algorithms/norms.h"

#include "algorithms/check_steps.h"

/* The squares are taken near 1, where they neither overflow nor vanish. */
static void frobenius_norm(queue *q, view a, view out)
{
    scale_exponents even = {scratch_integers(q, a.rows, 1, a.count), nothing()};
    task t = {.type = CROUT_F64, .scaling = {.scales = even.rows, .out = out}};
    t.conditions = scratch_records(q, sizeof(condition_state), 1, a.count);
    reduce_rows_for_task(q, t, TASK_SCALE_EVENLY, REDUCE_EXPONENT, a, unscaled());
    reduce_rows_for_task(q, t, TASK_DELIVER_ROOT, REDUCE_SQUARES, a, even);
}

void matrix_norm(queue *q, crout_norm_kind kind, view a, view out)
{
    task t = {.scaling = {.out = out}};
    view wide = a.rows > a.cols ? transposed(a) : a;
    if (is_empty(a))
        fill(q, out, 0);
    else if (kind == CROUT_NORM_FROBENIUS)
        frobenius_norm(q, wide, out);
    else if (kind == CROUT_NORM_MAX)
        reduce_rows_for_task(q, t, TASK_DELIVER_LARGEST, REDUCE_LARGEST, wide, unscaled());
    else
        reduce_rows_for_task(q, t, TASK_DELIVER_LARGEST, REDUCE_SUM, kind == CROUT_NORM_ONE ? transposed(a) : a,
                             unscaled());
}

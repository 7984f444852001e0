#include "algorithms/norms.h"

#include "algorithms/check_steps.h"

/* The squares are taken near 1, where they neither overflow nor vanish. */
static void frobenius_norm(queue *q, view a, view out)
{
    line_shifts even = {scratch_integers(q, a.rows, 1, a.count), nothing()};
    task t = {.type = CROUT_F64, .scaling = {.shifts = even.rows, .out = out}};
    t.assessments = scratch_records(q, sizeof(assessment), 1, a.count);
    digest_survey(q, t, TASK_SHIFT_EVENLY, MEASURE_EXPONENT, a, no_shifts());
    digest_survey(q, t, TASK_DELIVER_ROOT, MEASURE_SQUARES, a, even);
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
        digest_survey(q, t, TASK_DELIVER_LARGEST, MEASURE_LARGEST, wide, no_shifts());
    else
        digest_survey(q, t, TASK_DELIVER_LARGEST, MEASURE_SUM, kind == CROUT_NORM_ONE ? transposed(a) : a, no_shifts());
}

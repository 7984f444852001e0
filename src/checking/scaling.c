#include "checking/scaling.h"

scaling scaling_shapes(view a)
{
    return (scaling){{each_member(a.rows, a.count), each_member(a.cols, a.count)},
                     records_shape(sizeof(assessment), 1, a.count)};
}

scaling scratch_scaling(queue *q, view a)
{
    scaling s = scaling_shapes(a);
    s.assessments = scratch_view(q, s.assessments);
    s.shifts.rows = scratch_view(q, s.shifts.rows);
    s.shifts.cols = scratch_view(q, s.shifts.cols);
    return s;
}

scaling broadcast_scaling(scaling s, int64_t count)
{
    return (scaling){{broadcast(s.shifts.rows, count), broadcast(s.shifts.cols, count)},
                     broadcast(s.assessments, count)};
}

/* Surveys the rows of `a`, and runs a task on the outcome. */
static void digest_survey(queue *q, task t, task_kind kind, measure what, view a, line_shifts by)
{
    int mark = scratch_mark(q);
    t.extent = t.scaling.measures = survey(q, what, a, by);
    run_task(q, &t, kind);
    scratch_release(q, mark);
}

void equilibrate(queue *q, scaling s, view a, int type)
{
    task t = {.type = type, .assessments = s.assessments, .scaling = {.shifts = s.shifts.rows}};
    digest_survey(q, t, TASK_SHIFT_ROWS, MEASURE_EXPONENT, a, no_shifts());
    t.scaling.shifts = s.shifts.cols;
    digest_survey(q, t, TASK_SHIFT_COLUMNS, MEASURE_EXPONENT, transposed(a), (line_shifts){nothing(), s.shifts.rows});
}

void shift_evenly(queue *q, scaling s, view a, int type)
{
    task t = {.type = type, .assessments = s.assessments, .scaling = {.shifts = s.shifts.rows}};
    digest_survey(q, t, TASK_SHIFT_EVENLY, MEASURE_EXPONENT, a, no_shifts());
}

void note_norm(queue *q, view assessments, task_kind as, view a, line_shifts by)
{
    digest_survey(q, (task){.assessments = assessments}, as, MEASURE_SUM, transposed(a), exchanged(by));
}

/* The squares are taken near 1, where they neither overflow nor vanish. */
static void frobenius_norm(queue *q, view a, view out)
{
    scaling s = {{scratch_integers(q, a.rows, 1, a.count), nothing()}, nothing()};
    s.assessments = scratch_records(q, sizeof(assessment), 1, a.count);
    shift_evenly(q, s, a, CROUT_F64);
    task t = {.scaling = {.shifts = s.shifts.rows, .out = out}};
    digest_survey(q, t, TASK_DELIVER_ROOT, MEASURE_SQUARES, a, s.shifts);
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

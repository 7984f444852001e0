#include "checking/scaling.h"

scaling allocate_scaling(queue *q, view a, allocator from)
{
    scaling s;
    s.assessments = from.take(q, records_shape(sizeof(assessment), 1, a.count), from.owner);
    s.shifts.rows = from.take(q, each_member(a.rows, a.count), from.owner);
    s.shifts.cols = from.take(q, each_member(a.cols, a.count), from.owner);
    return s;
}

scaling broadcast_scaling(scaling s, int64_t count)
{
    return (scaling){{broadcast(s.shifts.rows, count), broadcast(s.shifts.cols, count)},
                     broadcast(s.assessments, count)};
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

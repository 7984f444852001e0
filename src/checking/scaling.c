#include "checking/scaling.h"

scaling allocate_scaling(queue *q, view a, allocator from)
{
    scaling s;
    s.conditions = from.take(q, records_shape(sizeof(condition_state), 1, a.count), from.owner);
    s.scales.rows = from.take(q, each_member(a.rows, a.count), from.owner);
    s.scales.cols = from.take(q, each_member(a.cols, a.count), from.owner);
    return s;
}

scaling broadcast_scaling(scaling s, int64_t count)
{
    return (scaling){{broadcast(s.scales.rows, count), broadcast(s.scales.cols, count)},
                     broadcast(s.conditions, count)};
}

void equilibrate(queue *q, scaling s, view a, int type)
{
    task t = {.type = type, .conditions = s.conditions, .scaling = {.scales = s.scales.rows}};
    reduce_rows_for_task(q, t, TASK_SCALE_ROWS, REDUCE_EXPONENT, a, unscaled());
    t.scaling.scales = s.scales.cols;
    reduce_rows_for_task(q, t, TASK_SCALE_COLUMNS, REDUCE_EXPONENT, transposed(a),
                         (scale_exponents){nothing(), s.scales.rows});
}

void scale_evenly(queue *q, scaling s, view a, int type)
{
    task t = {.type = type, .conditions = s.conditions, .scaling = {.scales = s.scales.rows}};
    reduce_rows_for_task(q, t, TASK_SCALE_EVENLY, REDUCE_EXPONENT, a, unscaled());
}

void note_norm(queue *q, view conditions, task_kind as, view a, scale_exponents by)
{
    reduce_rows_for_task(q, (task){.conditions = conditions}, as, REDUCE_SUM, transposed(a), exchanged(by));
}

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

static void scale_columns(queue *q, task t, task_kind kind, scaling s, view a, view row_scales)
{
    t.scaling.scales = s.scales.cols;
    reduce_rows_for_task(q, t, kind, REDUCE_EXPONENT, transposed(a), (scale_exponents){nothing(), row_scales});
}

static void scale_rows_then_columns(queue *q, task t, scaling s, view a, view col_scales)
{
    t.scaling.scales = s.scales.rows;
    reduce_rows_for_task(q, t, TASK_SCALE_ROWS, REDUCE_EXPONENT, a, (scale_exponents){nothing(), col_scales});
    scale_columns(q, t, TASK_SCALE_COLUMNS, s, a, s.scales.rows);
}

void equilibrate(queue *q, scaling s, view a, int type, scaling_kind kind)
{
    task t = {.type = type, .conditions = s.conditions, .scaling = {.scales = s.scales.rows}};
    switch (kind) {
    case SCALED_EVENLY:
        reduce_rows_for_task(q, t, TASK_SCALE_EVENLY, REDUCE_EXPONENT, a, unscaled());
        fill(q, s.scales.cols, 0);
        break;
    case SCALED_BY_ROWS_AND_COLS: scale_rows_then_columns(q, t, s, a, nothing()); break;
    case SCALED_SYMMETRICALLY:
        reduce_rows_for_task(q, t, TASK_SCALE_SYMMETRICALLY, REDUCE_EXPONENT, diagonal(a), unscaled());
        copy(q, s.scales.cols, s.scales.rows);
        break;
    }
}

void equilibrate_again(queue *q, scaling s, view a, int type)
{
    task t = {.type = type, .conditions = s.conditions, .round = 1};
    scale_columns(q, t, TASK_PRESCALE_COLUMNS, s, a, nothing());
    scale_rows_then_columns(q, t, s, a, s.scales.cols);
}

bool try_columns_first(queue *q, scaling s, view a, int type, int min_gain)
{
    int mark = scratch_mark(q);
    task t = {.extent = each_member(1, a.count), .conditions = s.conditions, .scaling = {.min_gain = min_gain}};
    t.settled = scratch_flags(q, 1);
    equilibrate_again(q, s, a, type);
    run_task(q, &t, TASK_COMPARE_DETERMINANTS);
    equilibrate_again(q, s, a, type);
    bool some_kept = !may_wait(q) || !flag_is_set(q, t.settled);
    scratch_release(q, mark);
    return some_kept;
}

void note_norm(queue *q, view conditions, task_kind as, view a, scale_exponents by)
{
    reduce_rows_for_task(q, (task){.conditions = conditions}, as, REDUCE_SUM, transposed(a), exchanged(by));
}

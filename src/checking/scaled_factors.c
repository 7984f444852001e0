#include "checking/scaled_factors.h"

#include "checking/condition.h"

scaled_factors allocate_scaled_factors(queue *q, const factorization *method, view a, allocator from)
{
    scaled_factors s = {.a = a, .f = allocate_factors(q, method, a, from)};
    s.scaling = allocate_scaling(q, a, from);
    return s;
}

scaled_factors broadcast_scaled_factors(scaled_factors s, int64_t count)
{
    return (scaled_factors){broadcast(s.a, count), broadcast_scaling(s.scaling, count), broadcast_factors(s.f, count)};
}

task task_on_members(scaled_factors s, view findings)
{
    return (task){.type = s.a.type,
                  .extent = findings,
                  .conditions = broadcast(s.scaling.conditions, findings.count),
                  .findings = findings};
}

task judging(scaled_factors s, view findings, verdict_sink sink)
{
    task t = task_on_members(s, findings);
    t.judge = (judge_task){.n = s.a.rows, .sink = sink, .flags = s.f.method->report_flags};
    return t;
}

void factor_scaled(queue *q, scaled_factors s)
{
    /* A streamed factorisation can read A where it lies. */
    bool is_as_given = q->device == CROUT_CPU && queue_ok(q) && s.f.packed.type == s.a.type && !is_conjugated(s.a) &&
                       are_all_zero(s.scaling.scales.rows) && are_all_zero(s.scaling.scales.cols);
    if (!is_as_given)
        rescale(q, s.f.packed, s.a, s.scaling.scales);
    s.f.method->factor(q, s.f, is_as_given ? s.a : s.f.packed, FOR_ANY_USE);
}

void factor_and_measure(queue *q, scaled_factors s)
{
    note_norm(q, s.scaling.conditions, TASK_NOTE_NORM, s.a, s.scaling.scales);
    factor_scaled(q, s);
    if (s.f.method->note_growth)
        s.f.method->note_growth(q, s.f, s.a, s.scaling.scales, s.scaling.conditions);
}

static int digits_of(int type)
{
    return is_single(type) ? FLT_MANT_DIG : DBL_MANT_DIG;
}

/* Factoring twice would double the time of every call on device data, which can't wait to learn whether it is needed.
 * So there the determinants choose the order of scaling beforehand, which is right for all but a few matrices. */
static void guess_scaling_order(queue *q, scaled_factors s, task t)
{
    if (run_deciding_task(q, &t, TASK_PROPOSE_COLUMNS_FIRST))
        (void)try_columns_first(q, s.scaling, s.a, s.a.type, digits_of(s.a.type) / COLUMNS_FIRST_DIGITS_DIVISOR);
    q->skip = NULL;
}

/* The whole batch is factored again, which gives the members that keep their scales the same bits. The determinants
 * spare that where the second order is plainly no better, as for a large f32 matrix with graded rows. */
static void reconsider_scaling_order(queue *q, scaled_factors s, task t)
{
    if (!run_deciding_task(q, &t, TASK_RECONSIDER_SCALING) ||
        !try_columns_first(q, s.scaling, s.a, s.a.type, -digits_of(s.a.type)))
        return;
    factor_and_measure(q, s);
    estimate_condition(q, s.f, s.scaling.conditions);
    if (!run_deciding_task(q, &t, TASK_RECONSIDER_SCALING))
        return;
    equilibrate_again(q, s.scaling, s.a, s.a.type);
    factor_and_measure(q, s);
    estimate_condition(q, s.f, s.scaling.conditions);
}

void scale_and_factor(queue *q, scaled_factors s, estimate_use use)
{
    int mark = scratch_mark(q);
    task t = task_on_members(s, s.f.findings);
    t.settled = scratch_flags(q, 3);
    equilibrate(q, s.scaling, s.a, s.a.type, s.f.method->scaling);
    bool has_two_orders = s.f.method->scaling == SCALED_BY_ROWS_AND_COLS;
    bool can_try_twice = has_two_orders && may_wait(q) && !q->has_device_data;
    if (has_two_orders && !can_try_twice)
        guess_scaling_order(q, s, t);
    bool has_second_order = can_try_twice && run_deciding_task(q, &t, TASK_SEE_ROWS_SCALED);
    factor_and_measure(q, s);
    if (use == WITH_ESTIMATE || has_second_order)
        estimate_condition(q, s.f, s.scaling.conditions);
    if (has_second_order)
        reconsider_scaling_order(q, s, t);
    scratch_release(q, mark);
}

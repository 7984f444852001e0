/* Tasks that turn a survey into shifts or a norm. */
#ifndef CROUT_CHECKING_DEVICE_SCALING_H
#define CROUT_CHECKING_DEVICE_SCALING_H

#include "checking/device/block.h"

/* Rows come before columns, so their task starts the assessment. An even shift keeps the condition number. */
TEAM_FUNCTION void choose_shifts(const task *t, int64_t member)
{
    column exponents = column_of(&t->scaling.measures, 0, member);
    int32_t *chosen = (int32_t *)column_of(&t->scaling.shifts, 0, member).data;
    double greatest = NO_EXPONENT, minus_least = NO_EXPONENT, sum = 0;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        double exponent = get(exponents, i).re;
        greatest = worse(greatest, exponent);
        minus_least = exponent == NO_EXPONENT ? minus_least : worse(minus_least, -exponent);
    }
    bool evenly = t->kind == TASK_SHIFT_EVENLY;
    int top = (int)team_worst(greatest), bottom = evenly ? top : -(int)team_worst(minus_least);
    bool needed = top != NO_EXPONENT && lines_need_scaling(t->type, bottom, top);

    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size()) {
        chosen[i] = needed ? line_shift(evenly ? top : (int)get(exponents, i).re) : 0;
        sum += chosen[i];
    }
    sum = team_sum(sum);
    if (!leads_team())
        return;
    assessment *a = assessment_of(t, member), fresh = {NAN, NAN, 0, 0, 0, 0, 0};
    if (t->kind != TASK_SHIFT_COLUMNS)
        *a = fresh;
    if (!evenly) {
        a->exponent -= (int32_t)sum;
        a->scaled |= needed;
    }
}

TEAM_FUNCTION void take_largest(const task *t, int64_t member)
{
    column measures = column_of(&t->scaling.measures, 0, member);
    double largest = 0;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size())
        largest = worse(largest, get(measures, i).re);
    largest = team_worst(largest);
    if (!leads_team())
        return;
    if (t->kind == TASK_NOTE_NORM)
        assessment_of(t, member)->norm = largest;
    else if (t->kind == TASK_NOTE_INVERSE_NORM)
        assessment_of(t, member)->inverse_norm = overflow_if_nan(largest);
    else
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(largest));
}

/* Of sums of squares that were taken under an even shift. */
TEAM_FUNCTION void deliver_root(const task *t, int64_t member)
{
    column measures = column_of(&t->scaling.measures, 0, member);
    double sum = 0;
    for (int64_t i = team_rank(); i < t->extent.rows; i += team_size())
        sum += get(measures, i).re;
    double root = shifted(sqrt(team_sum(sum)), -shift_at(column_of(&t->scaling.shifts, 0, member), 0));
    if (leads_team())
        put(column_of(&t->scaling.out, 0, member), 0, real_scalar(root));
}

#endif

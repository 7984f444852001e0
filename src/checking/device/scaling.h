/* Tasks that choose scales from the exponents of the lines, and the order in which the two sides are scaled. */
#ifndef CROUT_CHECKING_DEVICE_SCALING_H
#define CROUT_CHECKING_DEVICE_SCALING_H

#include "checking/device/block.h"

/* The rows' task of round 0 is the first of all, so it starts the condition state. */
TASK_FUNCTION void note_scales(const task *t, condition_state *s, bool needed, int32_t sum)
{
    condition_state fresh = {NAN, NAN, 0, 0, 0, {0, ROWS_FIRST}, 0, 0, 0, 0, 0, 0};
    if (t->round == 0 && t->kind != TASK_SCALE_COLUMNS)
        *s = fresh;
    if (t->kind == TASK_SCALE_EVENLY) {
        s->exponent = -sum;
    } else if (t->kind == TASK_SCALE_SYMMETRICALLY) {
        s->exponent = -2 * sum;
        s->scaled = needed;
    } else if (t->kind == TASK_SCALE_ROWS) {
        s->exponent = -sum;
        s->scaled = s->rows_scaled = needed;
    } else if (t->kind == TASK_SCALE_COLUMNS) {
        s->exponent -= sum;
        s->scaled |= needed;
    } else if (t->kind == TASK_PRESCALE_COLUMNS && s->search.order == COLUMNS_FIRST && !needed) {
        s->search.order = ROWS_FIRST_AFTER_ALL;
    }
}

/* TASK_SCALE_EVENLY gives all rows one scale, which keeps the condition number. TASK_SCALE_SYMMETRICALLY has the
 * exponents of the diagonal. */
TASK_FUNCTION void choose_scales(const task *t, int64_t member)
{
    column exponents = column_of(&t->reductions, 0, member);
    int32_t *chosen = (int32_t *)column_of(&t->scaling.scales, 0, member).data;
    bool wanted = t->kind != TASK_PRESCALE_COLUMNS || condition_of(t, member)->search.order == COLUMNS_FIRST;
    double greatest = NO_EXPONENT, minus_least = NO_EXPONENT, sum = 0;
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        double exponent = get(exponents, i).re;
        greatest = worse(greatest, exponent);
        minus_least = exponent == NO_EXPONENT ? minus_least : worse(minus_least, -exponent);
    }
    bool evenly = t->kind == TASK_SCALE_EVENLY;
    int top = (int)block_max(greatest), bottom = evenly ? top : -(int)block_max(minus_least);
    bool needed = wanted && top != NO_EXPONENT && lines_need_scaling(t->type, bottom, top);

    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count()) {
        int exponent = evenly ? top : (int)get(exponents, i).re;
        chosen[i] = !needed                               ? 0
                    : t->kind == TASK_SCALE_SYMMETRICALLY ? symmetric_scale(exponent)
                                                          : line_scale(exponent);
        sum += chosen[i];
    }
    sum = block_sum(sum);
    if (is_first_thread())
        note_scales(t, condition_of(t, member), needed, (int32_t)sum);
}

/* The rest are one thread's work. */

TASK_FUNCTION void see_rows_scaled(const task *t, int64_t member)
{
    if (condition_of(t, member)->rows_scaled)
        clear_flag(t->settled);
}

TASK_FUNCTION void propose_columns_first(const task *t, int64_t member)
{
    condition_state *s = condition_of(t, member);
    s->rows_first_exponent = s->exponent;
    s->search.order = s->rows_scaled ? COLUMNS_FIRST : ROWS_FIRST;
    see_rows_scaled(t, member);
}

/* Both orders bound every entry by 2, so the one that leaves the larger determinant is likely the better conditioned.
 * The flag is cleared if a member keeps its columns first. */
TASK_FUNCTION void compare_determinants(const task *t, int64_t member)
{
    condition_state *s = condition_of(t, member);
    if (s->search.order != COLUMNS_FIRST)
        return;
    if (s->rows_first_exponent - s->exponent < t->scaling.min_gain)
        s->search.order = ROWS_FIRST_AFTER_ALL;
    else
        clear_flag(t->settled);
}

TASK_FUNCTION void reconsider_scaling(const task *t, int64_t member)
{
    condition_state *s = condition_of(t, member);
    s->rows_first_exponent = s->exponent;
    if (changes_scaling_order(&s->search, t->type, s->rows_scaled, *finding_of(t, member), rcond_of(s)))
        clear_flag(t->settled);
}

#endif

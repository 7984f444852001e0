/* Tasks that deliver reports. All but `restore` are one thread's work. */
#ifndef CROUT_CHECKING_DEVICE_JUDGE_H
#define CROUT_CHECKING_DEVICE_JUDGE_H

#include "checking/device/block.h"

TASK_FUNCTION void deliver_judgement(const task *t, int64_t member, crout_report report)
{
    report.flags |= t->judge.flags;
    deliver_report(t->judge.sink, member, report);
}

TASK_FUNCTION diagnosis diagnosis_of(const task *t, int64_t member)
{
    const condition_state *s = condition_of(t, member);
    diagnosis d = {t->type, t->judge.n, *finding_of(t, member), s->scaled != 0, rcond_of(s), s->growth, s->residual};
    return d;
}

TASK_FUNCTION solution_quality quality_of(const task *t, int64_t member)
{
    return *(const solution_quality *)column_of(&t->judge.qualities, 0, member).data;
}

/* Factors to keep are spoilt if they can't solve for the probe. In single precision only a use of them can tell
 * whether a tiny rcond matters. */
TASK_FUNCTION void judge_factors(const task *t, int64_t member)
{
    diagnosis d = diagnosis_of(t, member);
    if (!spoils_result(d.finding))
        d.residual = quality_of(t, member).probe;
    bool is_doubtful = !is_single(d.type) && d.rcond < unit_roundoff(d.type);
    deliver_judgement(t, member, blame_growth(report_before_growth(d, is_doubtful), d));
}

/* The estimate is as good as the unrefined solves that it came from, and needs only one digit. */
TASK_FUNCTION void judge_rcond(const task *t, int64_t member)
{
    diagnosis d = diagnosis_of(t, member);
    double backward = quality_of(t, member).probe;
    if (!spoils_result(d.finding))
        d.residual = MIN_RCOND_OVER_RESIDUAL * backward <= d.rcond ? 0 : backward;
    crout_report report = condition_report(d);
    put(column_of(&t->judge.out, 0, member), 0, real_scalar(report.rcond));
    deliver_judgement(t, member, report);
}

TASK_FUNCTION crout_report report_on_solution(const task *t, int64_t member)
{
    diagnosis d = diagnosis_of(t, member);
    solution_quality all = quality_of(t, member);
    all.forward = isnan(d.rcond) ? NAN : all.forward;
    return solution_report(d, all);
}

/* In a mixed solve, any finding means that the member falls back. */
TASK_FUNCTION bool falls_back(const task *t, int64_t member)
{
    return *finding_of(t, member) != FOUND_NOTHING;
}

/* Clears the first flag if some member falls back, and the second if some member doesn't. */
TASK_FUNCTION void tally(const task *t, int64_t member)
{
    clear_flag(t->settled + !falls_back(t, member));
}

/* Puts back the solution of a member that didn't fall back. */
TASK_FUNCTION void restore(const task *t, int64_t col, int64_t member)
{
    if (falls_back(t, member))
        return;
    column x = column_of(&t->judge.out, col, member), kept = column_of(&t->judge.kept, col, member);
    for (int64_t i = thread_rank(); i < t->extent.rows; i += thread_count())
        put(x, i, get(kept, i));
}

TASK_FUNCTION void judge_mixed(const task *t, int64_t member)
{
    bool fell_back = falls_back(t, member);
    const crout_report *second_try = (const crout_report *)column_of(&t->judge.reports, 0, member).data;
    crout_report report = fell_back ? *second_try : report_on_solution(t, member);
    report.flags |= fell_back ? CROUT_REPORT_FELL_BACK : CROUT_REPORT_MIXED;
    deliver_judgement(t, member, report);
}

#endif

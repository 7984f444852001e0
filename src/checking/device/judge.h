/* Tasks that deliver reports. All but `restore` have an extent of one row, and are the leader's work alone. */
#ifndef CROUT_CHECKING_DEVICE_JUDGE_H
#define CROUT_CHECKING_DEVICE_JUDGE_H

#include "checking/device/block.h"

TASK_FUNCTION void judge_condition(const task *t, int64_t member)
{
    const condition_state *a = condition_of(t, member);
    crout_report report = condition_report(t->type, *finding_of(t, member), a->scaled, rcond_of(a));
    if (t->judge.leaves_verdict && report.verdict == CROUT_NEARLY_SINGULAR)
        report.verdict = CROUT_OK;
    if (t->judge.out.data)
        put(column_of(&t->judge.out, 0, member), 0, real_scalar(report.rcond));
    deliver_report(t->judge.sink, member, report);
}

TASK_FUNCTION crout_report report_on_solution(const task *t, int64_t member)
{
    const condition_state *a = condition_of(t, member);
    solution_quality all = *(const solution_quality *)column_of(&t->judge.qualities, 0, member).data;
    all.forward = isnan(a->inverse_norm) ? NAN : all.forward;
    return solution_report(t->type, *finding_of(t, member), a->scaled, rcond_of(a), all);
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
    deliver_report(t->judge.sink, member, report);
}

#endif

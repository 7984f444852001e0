/* For the one file of each back end that defines block.h's functions. */
#ifndef CROUT_CHECKING_DEVICE_PERFORM_H
#define CROUT_CHECKING_DEVICE_PERFORM_H

#include "checking/device/estimate.h"
#include "checking/device/judge.h"
#include "checking/device/refine.h"
#include "checking/device/scaling.h"

TASK_FUNCTION void perform_alone(const task *t, int64_t member)
{
    switch (t->kind) {
    case TASK_JUDGE_CONDITION: judge_condition(t, member); break;
    case TASK_JUDGE_SOLUTION: deliver_report(t->judge.sink, member, report_on_solution(t, member)); break;
    case TASK_TALLY: tally(t, member); break;
    default: judge_mixed(t, member); break;
    }
}

TASK_FUNCTION void perform_task(const task *t, int64_t col, int64_t member)
{
    switch (t->kind) {
    case TASK_SCALE_ROWS:
    case TASK_SCALE_COLUMNS:
    case TASK_SCALE_EVENLY: choose_scales(t, member); break;
    case TASK_NOTE_NORM:
    case TASK_NOTE_INVERSE_NORM:
    case TASK_DELIVER_LARGEST: take_largest(t, member); break;
    case TASK_DELIVER_ROOT: deliver_root(t, member); break;
    case TASK_START_SEARCH: start_search(t, member); break;
    case TASK_TAKE_SIGNS: take_signs(t, member); break;
    case TASK_PICK_COLUMN: pick_column(t, member); break;
    case TASK_FILL_PROBE: fill_probe(t, member); break;
    case TASK_START_COLUMN: start_column(t, col, member); break;
    case TASK_CORRECT: correct(t, col, member); break;
    case TASK_REVIEW: review(t, col, member); break;
    case TASK_FINISH_COLUMN: finish_column(t, col, member); break;
    case TASK_MERGE_COLUMNS: merge_columns(t, member); break;
    case TASK_RESTORE: restore(t, col, member); break;
    default:
        if (is_first_thread())
            perform_alone(t, member);
    }
}

#endif

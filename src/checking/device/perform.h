/* Runs a task. This is for the one file of each back end that defines block.h's functions. */
#ifndef CROUT_CHECKING_DEVICE_PERFORM_H
#define CROUT_CHECKING_DEVICE_PERFORM_H

#include "checking/device/estimate.h"
#include "checking/device/growth.h"
#include "checking/device/judge.h"
#include "checking/device/norms.h"
#include "checking/device/pivoting.h"
#include "checking/device/refine.h"
#include "checking/device/scaling.h"

TASK_FUNCTION void judge_condition(const task *t, int64_t member)
{
    deliver_judgement(t, member, condition_report(diagnosis_of(t, member)));
}

TASK_FUNCTION void judge_solution(const task *t, int64_t member)
{
    deliver_judgement(t, member, report_on_solution(t, member));
}

#define ALONE(step) (is_first_thread() ? step(t, member) : (void)0)
#define IF_IN_DOUBT(call) (is_rank_in_doubt(t, member) ? (call) : (void)0)

TASK_FUNCTION void perform_task(const task *t, int64_t col, int64_t member)
{
    switch (t->kind) {
    case TASK_SCALE_EVENLY:
    case TASK_SCALE_SYMMETRICALLY:
    case TASK_PRESCALE_COLUMNS:
    case TASK_SCALE_ROWS:
    case TASK_SCALE_COLUMNS: choose_scales(t, member); break;
    case TASK_SEE_ROWS_SCALED: ALONE(see_rows_scaled); break;
    case TASK_PROPOSE_COLUMNS_FIRST: ALONE(propose_columns_first); break;
    case TASK_COMPARE_DETERMINANTS: ALONE(compare_determinants); break;
    case TASK_RECONSIDER_SCALING: ALONE(reconsider_scaling); break;
    case TASK_NOTE_NORM:
    case TASK_NOTE_INVERSE_NORM: take_largest(t, member); break;
    case TASK_START_SEARCH: start_search(t, member); break;
    case TASK_TAKE_SIGNS: take_signs(t, member); break;
    case TASK_PICK_COLUMN: pick_column(t, member); break;
    case TASK_NOTE_LU_GROWTH: note_lu_growth(t, member); break;
    case TASK_SEE_GROWTH: ALONE(see_growth); break;
    case TASK_START_INVERSE_PROBE: start_inverse_probe(t, member); break;
    case TASK_NOTE_INVERSE_RESIDUAL: note_inverse_residual(t, member); break;
    case TASK_SEE_PROBE_NEEDED: ALONE(see_probe_needed); break;
    case TASK_START_COLUMN: start_column(t, col, member); break;
    case TASK_CORRECT: correct(t, col, member); break;
    case TASK_REVIEW: review(t, col, member); break;
    case TASK_FINISH_COLUMN: finish_column(t, col, member); break;
    case TASK_MERGE_COLUMNS: merge_columns(t, member); break;
    case TASK_JUDGE_CONDITION: ALONE(judge_condition); break;
    case TASK_JUDGE_FACTORS: ALONE(judge_factors); break;
    case TASK_JUDGE_RCOND: ALONE(judge_rcond); break;
    case TASK_JUDGE_SOLUTION: ALONE(judge_solution); break;
    case TASK_TALLY: ALONE(tally); break;
    case TASK_RESTORE: restore(t, col, member); break;
    case TASK_JUDGE_MIXED: ALONE(judge_mixed); break;
    case TASK_SIGN_DIAGONAL: sign_diagonal(t, member); break;
    case TASK_NORMALISE_COLUMN: normalise_column(t, col, member); break;
    case TASK_START_RANK_PROBE: start_rank_probe(t, member); break;
    case TASK_TURN_RANK_PROBE: turn_rank_probe(t, member); break;
    case TASK_ESTIMATE_RANK: estimate_rank(t, member); break;
    case TASK_SEE_RANK_IN_DOUBT: ALONE(see_rank_in_doubt); break;
    case TASK_MEASURE_RESIDUAL: measure_residual(t, col, member); break;
    case TASK_JUDGE_RANK: ALONE(judge_rank); break;
    case TASK_START_PIVOTING: IF_IN_DOUBT(start_pivoting(t, col, member)); break;
    case TASK_PIVOT: IF_IN_DOUBT(pivot(t, member)); break;
    case TASK_REFLECT_COLUMN: IF_IN_DOUBT(reflect_later_column(t, col, member)); break;
    case TASK_UNSCALE_COLUMN: IF_IN_DOUBT(unscale_column(t, col, member)); break;
    case TASK_CLEAR_ROW_END: IF_IN_DOUBT(clear_row_end(t, member)); break;
    case TASK_REFLECT_ROW: IF_IN_DOUBT(reflect_row(t, col, member)); break;
    case TASK_SOLVE_LEAST_NORM: IF_IN_DOUBT(solve_least_norm(t, col, member)); break;
    case TASK_END_PIVOTING: ALONE(end_pivoting); break;
    }
}

#undef ALONE
#undef IF_IN_DOUBT

#endif

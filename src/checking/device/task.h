/* Tasks are the steps of a check that touch only vectors. Each is written once, in this folder, for a block that shares
 * a column: one thread on the CPU, a block on a GPU. They decide on the device, so that no step waits for the host. */
#ifndef CROUT_CHECKING_DEVICE_TASK_H
#define CROUT_CHECKING_DEVICE_TASK_H

#include "base/view.h"
#include "checking/device/rules.h"

/* Records are kept as columns of CROUT_I32, so that they are cut and broadcast like matrices. */

/* Of a matrix. */
typedef struct condition_state {
    double norm, inverse_norm; /* of the scaled matrix; the second is NaN until it is known */
    double searched;           /* the estimator's best so far, leaving out its alternating vector */
    int32_t exponent;          /* what the scaled matrix's determinant lacks */
    int32_t scaled;
    int32_t searching, picked; /* whether the estimator goes on, and with which column of the inverse */
} condition_state;

/* Of a right-hand side. */
typedef struct column_state {
    struct refinement refinement;
    int32_t lift;       /* of B and X */
    int32_t step_scale; /* of the residual, to suit the factors' type */
    int32_t going;
} column_state;

typedef enum task_kind {
    /* tasks/scaling.h */
    TASK_SCALE_ROWS,
    TASK_SCALE_COLUMNS,
    TASK_SCALE_EVENLY,
    TASK_NOTE_NORM,
    TASK_NOTE_INVERSE_NORM,
    TASK_DELIVER_LARGEST,
    TASK_DELIVER_ROOT,
    /* tasks/estimate.h */
    TASK_START_SEARCH,
    TASK_TAKE_SIGNS,
    TASK_PICK_COLUMN,
    /* tasks/refine.h */
    TASK_FILL_PROBE,
    TASK_START_COLUMN,
    TASK_CORRECT,
    TASK_REVIEW,
    TASK_FINISH_COLUMN,
    TASK_MERGE_COLUMNS,
    /* tasks/judge.h */
    TASK_JUDGE_CONDITION,
    TASK_JUDGE_SOLUTION,
    TASK_TALLY,
    TASK_RESTORE,
    TASK_JUDGE_MIXED
} task_kind;

typedef struct scaling_task {
    view reductions; /* from a survey */
    view scales;
    view out; /* a number for each member */
} scaling_task;

typedef struct estimate_task {
    view vectors; /* n x 2, in the factors' type */
} estimate_task;

typedef struct refine_task {
    view b, x;                               /* the caller's */
    view b_scales, x_scales;                 /* may be nothing() */
    view scaled_b, solution, residual, size; /* of the scaled system, in double precision */
    view step;                               /* goes through the triangular solves, in the factors' type */
    view order_before, order_after;          /* the row swaps come on one side of those; the other is nothing() */
    view states;                             /* a column_state for each column */
    view qualities;                          /* a solution_quality for each member */
} refine_task;

typedef struct judge_task {
    view qualities;
    view out;     /* for rcond, or nothing(); X, for TASK_RESTORE */
    view kept;    /* the X that single-precision factors gave */
    view reports; /* from the solve that was fallen back on */
    verdict_sink sink;
    bool leaves_verdict; /* a tiny rcond is reported, but left for later uses to judge */
} judge_task;

typedef struct task {
    task_kind kind;
    int type;    /* the working precision */
    view extent; /* only its shape counts: the vectors' length, the columns and the members */
    view conditions, findings;
    int round;
    int32_t *settled; /* starts as 1, and is cleared by any block that wants another round */
    union {
        scaling_task scaling;
        estimate_task estimate;
        refine_task refine;
        judge_task judge;
    };
} task;

#endif

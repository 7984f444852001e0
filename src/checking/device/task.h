/* Tasks are the short steps of a check. Each is written once, in this folder, for a block of threads that share a
 * column; on the CPU that block is one thread. Tasks decide on the device, so that no step waits for the host. */
#ifndef CROUT_CHECKING_DEVICE_TASK_H
#define CROUT_CHECKING_DEVICE_TASK_H

#include "base/rank.h"
#include "base/view.h"
#include "checking/device/rules.h"

/* These records are kept as columns of CROUT_I32, so that they are cut and broadcast like matrices. */

/* What the checks have found out about one matrix. Norms are those of the scaled matrix. */
typedef struct condition_state {
    double norm, inverse_norm; /* the second is NaN until it is known */
    double growth, residual;   /* as in `diagnosis` */
    double searched;           /* the estimator's best so far, leaving out its alternating vector */
    scaling_search search;
    int32_t exponent;            /* the power of two by which A's determinant exceeds the scaled matrix's */
    int32_t rows_first_exponent; /* the same under the first order of scaling, while the second is tried */
    int32_t rows_scaled, scaled;
    int32_t searching, picked; /* whether the estimator goes on, and with which column of the inverse */
} condition_state;

/* How far the refinement of one right-hand side has come. */
typedef struct column_state {
    struct refinement refinement;
    struct unscaling unscaling;
    /* How far x has moved since |S| |x| was taken, and how far it may before that is taken again. */
    double drift, max_drift;
    int32_t lift;       /* the scale of this column of B and X */
    int32_t step_scale; /* the scale of its residual, which suits the factors' type */
    int32_t going;
    int32_t is_last; /* whether the last correction has been made */
    int32_t counts;  /* 0 for a probe that the matrix doesn't need */
} column_state;

/* A column of a least-squares matrix while it is factored with pivoting. */
typedef struct pivot_state {
    double norm;   /* of what is left of it */
    double weight; /* by which the rule multiplies that */
    scalar tau;    /* of the reflector that clears the end of the row with this number */
    int32_t swap;  /* the column that was swapped with this one */
    int32_t scale;
} pivot_state;

typedef enum task_kind {
    /* scaling.h */
    TASK_SCALE_EVENLY,
    TASK_SCALE_SYMMETRICALLY,
    TASK_PRESCALE_COLUMNS,
    TASK_SCALE_ROWS,
    TASK_SCALE_COLUMNS,
    TASK_SEE_ROWS_SCALED,
    TASK_PROPOSE_COLUMNS_FIRST,
    TASK_COMPARE_DETERMINANTS,
    TASK_RECONSIDER_SCALING,
    /* norms.h */
    TASK_NOTE_NORM,
    TASK_NOTE_INVERSE_NORM,
    /* estimate.h */
    TASK_START_SEARCH,
    TASK_TAKE_SIGNS,
    TASK_PICK_COLUMN,
    /* growth.h */
    TASK_NOTE_LU_GROWTH,
    TASK_SEE_GROWTH,
    TASK_START_INVERSE_PROBE,
    TASK_NOTE_INVERSE_RESIDUAL,
    /* refine.h */
    TASK_SEE_PROBE_NEEDED,
    TASK_START_COLUMN,
    TASK_CORRECT,
    TASK_REVIEW,
    TASK_FINISH_COLUMN,
    TASK_MERGE_COLUMNS,
    /* judge.h */
    TASK_JUDGE_CONDITION,
    TASK_JUDGE_FACTORS,
    TASK_JUDGE_RCOND,
    TASK_JUDGE_SOLUTION,
    TASK_TALLY,
    TASK_RESTORE,
    TASK_JUDGE_MIXED,
    /* rank.h */
    TASK_SIGN_DIAGONAL,
    TASK_NORMALISE_COLUMN,
    TASK_START_RANK_PROBE,
    TASK_TURN_RANK_PROBE,
    TASK_ESTIMATE_RANK,
    TASK_SEE_RANK_IN_DOUBT,
    TASK_MEASURE_RESIDUAL,
    TASK_JUDGE_RANK,
    /* pivoting.h */
    TASK_START_PIVOTING,
    TASK_PIVOT,
    TASK_REFLECT_COLUMN,
    TASK_UNSCALE_COLUMN,
    TASK_CLEAR_ROW_END,
    TASK_REFLECT_ROW,
    TASK_SOLVE_LEAST_NORM,
    TASK_END_PIVOTING
} task_kind;

typedef struct scaling_task {
    view scales;
    int min_gain; /* for TASK_COMPARE_DETERMINANTS, as a power of two */
} scaling_task;

typedef struct estimate_task {
    view vectors; /* n x 2, in the factors' type */
} estimate_task;

/* The columns of growth_task's vectors. */
enum { PROBE, NEGATED_PROBE, ZEROS, FIRST_RESIDUAL, SECOND_RESIDUAL, INVERSE_PROBE_COLUMNS };

typedef struct growth_task {
    view a, row_scales, col_scales; /* the scales may be nothing() */
    view packed, order;
    view vectors; /* for the residual of an inverse, in double precision */
} growth_task;

typedef enum probe_use {
    PROBE_FOR_SOLUTION, /* as needs_probe says */
    PROBE_FOR_FACTORS,  /* under growth alone */
    PROBE_FOR_ESTIMATE  /* likewise, and without refinement */
} probe_use;

typedef struct refine_task {
    view b, x;                               /* the caller's; a column of the extent beyond theirs is the probe */
    view b_scales, x_scales;                 /* may be nothing() */
    view scaled_b, solution, residual, size; /* of the scaled system, in double precision */
    view sized, row_sums; /* |x| as `size` has it, and those of |S|; nothing() unless residuals are products */
    view step;            /* goes through the triangular solves, in the factors' type */
    view order_before, order_after; /* the row swaps come on one side of those; the other is nothing() */
    view states;                    /* a column_state for each column */
    view qualities;                 /* a solution_quality for each member */
    probe_use probe;
    bool is_reported; /* whether the caller gets the errors, and not only a verdict */
} refine_task;

typedef struct judge_task {
    int64_t n;
    view qualities;
    view out;     /* rcond for TASK_JUDGE_RCOND, and X for TASK_RESTORE */
    view kept;    /* the X that single-precision factors gave */
    view reports; /* from the solve that was fallen back on */
    verdict_sink sink;
    uint32_t flags; /* for every report */
} judge_task;

/* The tasks of least squares keep a rank_state for each member in `conditions`. */
typedef struct rank_task {
    view r;      /* the matrix being worked on: a triangle with anything below it, if `is_triangle` */
    view c, x;   /* the right-hand sides beside it, and the solution */
    view scales; /* for each column of r */
    view probe;  /* a vector for the estimate */
    view pivots; /* a pivot_state for each column of r */
    view norms;  /* a row for the columns of the residual, or nothing() */
    rank_rule rule;
    bool is_triangle;
    int64_t full_rank;
    verdict_sink sink;
} rank_task;

typedef struct task {
    task_kind kind;
    int type;    /* the working precision */
    view extent; /* only its shape counts: the vectors' length, the columns and the members */
    view conditions, findings;
    view reductions; /* a number for each row of a matrix, for the tasks that follow reduce_rows */
    int round;
    int32_t *settled; /* starts as 1, and is cleared by any block that wants the steps that follow */
    union {
        scaling_task scaling;
        estimate_task estimate;
        growth_task growth;
        refine_task refine;
        judge_task judge;
        rank_task rank;
    };
} task;

#endif

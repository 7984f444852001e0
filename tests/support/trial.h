/* One call of any operation with its operands and its check, for tests of what all operations have in common. */
#ifndef CROUT_TESTS_TRIAL_H
#define CROUT_TESTS_TRIAL_H

#include "support/operand.h"

typedef enum trial_kind {
    TRY_ADD,
    TRY_MUL,
    TRY_GRAM,
    TRY_QR, /* crout_qr_explicit, whose result is Q */
    TRY_LSTSQ,
    TRY_PINV,
    TRY_TRSM, /* from here on they give verdicts on pivots */
    TRY_INV_TRIANGULAR,
    TRY_LU,
    TRY_LU_SOLVE, /* crout_lu, then crout_lu_solve */
    TRY_SOLVE,
    TRY_INV,
    TRY_DET,      /* crout_det_log */
    TRY_CHOLESKY, /* from here on A is positive definite */
    TRY_SOLVE_SPD,
    TRY_INV_SPD,
    TRY_DET_SPD,
    TRIAL_KINDS
} trial_kind;

#define FOR_EACH_TRIAL(kind) for (trial_kind kind = TRY_ADD; (kind) < TRIAL_KINDS; (kind)++)
#define FOR_EACH_VERDICT_TRIAL(kind) for (trial_kind kind = TRY_TRSM; (kind) < TRIAL_KINDS; (kind)++)

extern const char *const trial_names[];

static inline bool gives_determinant(trial_kind kind)
{
    return kind == TRY_DET || kind == TRY_DET_SPD;
}

/* What a zero pivot gets in a report, and as the call's status. */
static inline crout_status verdict_on_zero(trial_kind kind)
{
    return kind >= TRY_CHOLESKY ? CROUT_NOT_POSITIVE_DEFINITE : CROUT_SINGULAR;
}

static inline crout_status status_on_zero(trial_kind kind)
{
    return kind == TRY_DET ? CROUT_OK : verdict_on_zero(kind);
}

typedef struct trial {
    trial_kind kind;
    unsigned flags; /* the triangle */
    wide a, b;      /* `b` has no entries if the operation takes one matrix */
    view in_a, in_b, result;
    view pivots, factors, log_magnitude; /* where the operation has them */
} trial;

/* Random data that suits the operation: A is n x n, and B has `columns`. Nothing is placed yet. */
trial trial_data(trial_kind kind, int type, int64_t n, int64_t columns, int64_t count);
void place_trial(trial *t, test_layout layout);
/* Places a trial whose result is shaped like B.
 * Bits 0, 1 and 2 of `on_host` put A, B and the result there, rather than on the GPU. */
void place_trial_apart(trial *t, int on_host);
trial placed_trial(trial_kind kind, int type, int64_t n, int64_t columns, int64_t count, test_layout layout);
/* A as the operation is given it, with NaN wherever it must not be read. */
wide stored_a(const trial *t);
/* Puts other data of the same shapes into the inputs. */
void refill_trial(trial *t, trial data);
crout_status run_trial(crout_context *context, const trial *t, crout_report *reports);
bool expect_trial_result(const trial *t);
/* Runs the trial on ctx, and expects a good status, good reports if it happens to ask for them, and a good result. */
bool expect_trial(const trial *t);
/* expect_trial, after placing `data`. */
bool expect_trial_of(trial data, test_layout layout);

/* A well-conditioned matrix, with rows shuffled so that most columns need a swap. */
wide shuffled_matrix(int type, int64_t n, int64_t count);
/* Checks the signs and logs of the determinants of a well-conditioned A against plain elimination. */
bool expect_determinants(wide a, wide signs, wide logs);

#endif

/* ?potrf, ?potrs, ?potri and ?posv. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

typedef void fortran_potrf(const char *, const int *, void *, const int *, int *, size_t);
typedef void fortran_potrs(const char *, const int *, const int *, void *, const int *, void *, const int *, int *,
                           size_t);

static bool has_right_side(family which)
{
    return which == POTRS || which == POSV;
}

static void call_system(family which, const cholesky_call *c, int *info)
{
    any_function *function = system_routine((routine){which, c->type});
    if (has_right_side(which))
        ((fortran_potrs *)function)(&c->uplo, &c->n, &c->nrhs, c->a, &c->lda, c->b, &c->ldb, info, 1);
    else
        ((fortran_potrf *)function)(&c->uplo, &c->n, c->a, &c->lda, info, 1);
}

/* Returns the position of the first illegal argument, or 0. */
static int illegal_argument(family which, const cholesky_call *c)
{
    if (!is_one_of(c->uplo, TRIANGLE_LETTERS))
        return 1;
    if (c->n < 0 || c->nrhs < 0)
        return c->n < 0 ? 2 : 3;
    if (c->lda < at_least_one(c->n))
        return has_right_side(which) ? 5 : 4;
    return has_right_side(which) && c->ldb < at_least_one(c->n) ? 7 : 0;
}

/* Returns whether the call is still to be done. */
static bool accept(family which, const cholesky_call *c, int *info)
{
    routine r = {which, c->type};
    if (is_passed_on(r, c->n, c->n, which == POTRS ? c->nrhs : c->n)) {
        call_system(which, c, info);
        return false;
    }
    *info = -illegal_argument(which, c);
    if (*info)
        report_illegal(r, -*info);
    return *info == 0 && c->n > 0;
}

static crout_view a_of(const cholesky_call *c)
{
    return matrix_at(c->type, c->a, c->n, c->n, c->lda);
}

static crout_view b_of(const cholesky_call *c)
{
    return matrix_at(c->type, c->b, c->n, c->nrhs, c->ldb);
}

typedef struct factoring {
    const cholesky_call *call;
    crout_report *report;
} factoring;

static crout_status factor(crout_context *context, const void *work, crout_view result)
{
    const factoring *f = work;
    return crout_cholesky(context, triangle_flag(f->call->uplo), a_of(f->call), result, f->report);
}

static crout_status solve(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const cholesky_call *c = call;
    return crout_cholesky_solve(context, triangle_flag(c->uplo), a_of(c), b_of(c), b_of(c), NULL);
}

static crout_status invert(crout_context *context, const void *call, crout_view result)
{
    const cholesky_call *c = call;
    return crout_cholesky_inv(context, triangle_flag(c->uplo), a_of(c), result, NULL);
}

/* Returns whether crout did it. A matrix that isn't positive definite is given back, since programs such as
 * trust-region solvers use the part of the factor that LAPACK leaves. */
static bool factor_or_give_back(family which, const cholesky_call *c, int *info)
{
    crout_report report = {.verdict = CROUT_OK};
    if (!triangle_done_by_crout((routine){which, c->type}, factor, &(factoring){c, &report}, a_of(c), c->uplo)) {
        call_system(which, c, info);
        return false;
    }
    if (report.verdict != CROUT_OK)
        *info = at_least_one((int)report.pivot + 1);
    return true;
}

void potrf(const cholesky_call *call, int *info)
{
    if (accept(POTRF, call, info))
        (void)factor_or_give_back(POTRF, call, info);
}

void potrs(const cholesky_call *call, int *info)
{
    if (accept(POTRS, call, info) && call->nrhs > 0 &&
        !done_by_crout((routine){POTRS, call->type}, solve, call, b_of(call)))
        call_system(POTRS, call, info);
}

void potri(const cholesky_call *call, int *info)
{
    if (!accept(POTRI, call, info))
        return;
    *info = first_zero_pivot(a_of(call));
    if (*info == 0 && !triangle_done_by_crout((routine){POTRI, call->type}, invert, call, a_of(call), call->uplo))
        call_system(POTRI, call, info);
}

void posv(const cholesky_call *call, int *info)
{
    if (accept(POSV, call, info) && factor_or_give_back(POSV, call, info) && *info == 0)
        potrs(call, info);
}

/* ?getrf, ?getrs, ?getri and ?gesv. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

#include <string.h>

typedef void fortran_getrf(const int *, const int *, void *, const int *, int *, int *);
typedef void fortran_getrs(const char *, const int *, const int *, const void *, const int *, const int *, void *,
                           const int *, int *, size_t);
typedef void fortran_getri(const int *, void *, const int *, const int *, void *, const int *, int *);
typedef void fortran_gesv(const int *, const int *, void *, const int *, int *, void *, const int *, int *);

static void call_system(family which, const lu_call *c, int *info)
{
    any_function *function = system_routine((routine){which, c->type});
    if (which == GETRF)
        ((fortran_getrf *)function)(&c->m, &c->n, c->a, &c->lda, c->ipiv, info);
    else if (which == GETRS)
        ((fortran_getrs *)function)(&c->trans, &c->n, &c->nrhs, c->a, &c->lda, c->ipiv, c->b, &c->ldb, info, 1);
    else if (which == GETRI)
        ((fortran_getri *)function)(&c->n, c->a, &c->lda, c->ipiv, c->work, &c->lwork, info);
    else
        ((fortran_gesv *)function)(&c->n, &c->nrhs, c->a, &c->lda, c->ipiv, c->b, &c->ldb, info);
}

/* Returns whether the call is still to be done. `illegal` is the position of its first illegal argument, or 0. */
static bool accept(routine r, const lu_call *c, int depth, int illegal, int *info)
{
    if (is_passed_on(r, c->m, c->n, depth)) {
        call_system(r.family, c, info);
        return false;
    }
    *info = -illegal;
    if (illegal)
        report_illegal(r, illegal);
    return !illegal;
}

static int pivot_count(const lu_call *c)
{
    return c->m < c->n ? c->m : c->n;
}

static crout_view a_of(const lu_call *c)
{
    return matrix_at(c->type, c->a, c->m, c->n, c->lda);
}

static crout_view b_of(const lu_call *c)
{
    return matrix_at(c->type, c->b, c->n, c->nrhs, c->ldb);
}

static crout_status factor(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const lu_call *c = call;
    crout_status status = crout_lu(context, a_of(c), a_of(c), crout_by_cols(c->ipiv, pivot_count(c), 1), NULL);
    for (int i = 0; status < CROUT_BAD_ARGUMENT && i < pivot_count(c); i++)
        c->ipiv[i]++;
    return status == CROUT_SINGULAR ? CROUT_OK : status;
}

/* Solves in place. The caller's pivots may be in use by other threads, so they are renumbered in a copy. */
static crout_status solve_with(crout_context *context, const lu_call *c, unsigned flags, crout_view lu, crout_view b)
{
    crout_view pivots;
    crout_status status = crout_allocate(CROUT_CPU, CROUT_I32, c->n, 1, 1, &pivots);
    if (status != CROUT_OK)
        return status;
    for (int i = 0; i < c->n; i++)
        ((int32_t *)pivots.data)[i] = c->ipiv[i] > 0 ? c->ipiv[i] - 1 : -1;
    status = crout_lu_solve(context, flags, lu, pivots, b, b, NULL);
    crout_free(pivots);
    return status;
}

static crout_status solve(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const lu_call *c = call;
    unsigned flags = (transposes(c->trans) ? CROUT_TRANSPOSE : 0) | (conjugates(c->trans) ? CROUT_CONJUGATE : 0);
    return solve_with(context, c, flags, a_of(c), b_of(c));
}

/* Solves X A = I, which keeps the same residual small as LAPACK does. */
static crout_status invert(crout_context *context, const void *call, crout_view saved)
{
    const lu_call *c = call;
    size_t entry = crout_type_size(c->type);
    for (int64_t j = 0; j < c->n; j++) {
        memset((char *)c->a + j * c->lda * entry, 0, c->n * entry);
        set_real(c->type, c->a, j + j * c->lda, 1);
    }
    return solve_with(context, c, CROUT_TRANSPOSE, saved, crout_transposed(a_of(c)));
}

void getrf(const lu_call *call, int *info)
{
    routine r = {GETRF, call->type};
    int illegal = call->m < 0 ? 1 : call->n < 0 ? 2 : call->lda < at_least_one(call->m) ? 4 : 0;
    if (!accept(r, call, pivot_count(call), illegal, info) || pivot_count(call) == 0)
        return;
    if (done_by_crout(r, factor, call, a_of(call)))
        *info = first_zero_pivot(a_of(call));
    else
        call_system(GETRF, call, info);
}

/* Returns the position of the first illegal argument as gesv counts them, or 0. */
static int illegal_in_system(const lu_call *c)
{
    if (c->n < 0 || c->nrhs < 0)
        return c->n < 0 ? 1 : 2;
    return c->lda < at_least_one(c->n) ? 4 : c->ldb < at_least_one(c->n) ? 7 : 0;
}

void getrs(const lu_call *call, int *info)
{
    routine r = {GETRS, call->type};
    int later = illegal_in_system(call), illegal = !is_one_of(call->trans, FORM_LETTERS) ? 1 : later ? later + 1 : 0;
    if (!accept(r, call, call->nrhs, illegal, info) || call->n == 0 || call->nrhs == 0)
        return;
    if (!done_by_crout(r, solve, call, b_of(call)))
        call_system(GETRS, call, info);
}

void getri(const lu_call *call, int *info)
{
    routine r = {GETRI, call->type};
    int least = at_least_one(call->n);
    int illegal = call->n < 0 ? 1 : call->lda < least ? 3 : call->lwork < least && call->lwork != WORK_QUERY ? 6 : 0;
    if (!accept(r, call, call->n, illegal, info))
        return;
    set_real(call->type, call->work, 0, call->n > 0 ? (double)call->n * WORK_COLUMNS : 1);
    if (call->lwork == WORK_QUERY || call->n == 0)
        return;
    *info = first_zero_pivot(a_of(call));
    if (*info == 0 && !done_by_crout(r, invert, call, a_of(call)))
        call_system(GETRI, call, info);
}

void gesv(const lu_call *call, int *info)
{
    routine r = {GESV, call->type};
    if (!accept(r, call, call->n, illegal_in_system(call), info) || call->n == 0)
        return;
    if (!done_by_crout(r, factor, call, a_of(call))) {
        call_system(GESV, call, info);
        return;
    }
    *info = first_zero_pivot(a_of(call));
    if (*info == 0)
        getrs(call, info);
}

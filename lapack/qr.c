/* ?geqrf and ?gels. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef void fortran_geqrf(const int *, const int *, void *, const int *, void *, void *, const int *, int *);
typedef void fortran_gels(const char *, const int *, const int *, const int *, void *, const int *, void *, const int *,
                          void *, const int *, int *, size_t);

static void call_system(family which, const qr_call *c, int *info)
{
    any_function *function = system_routine((routine){which, c->type});
    if (which == GEQRF)
        ((fortran_geqrf *)function)(&c->m, &c->n, c->a, &c->lda, c->tau, c->work, &c->lwork, info);
    else
        ((fortran_gels *)function)(&c->trans, &c->m, &c->n, &c->nrhs, c->a, &c->lda, c->b, &c->ldb, c->work, &c->lwork,
                                   info, 1);
}

static int short_side(const qr_call *c)
{
    return c->m < c->n ? c->m : c->n;
}

static int long_side(const qr_call *c)
{
    return c->m < c->n ? c->n : c->m;
}

static crout_view a_of(const qr_call *c)
{
    return matrix_at(c->type, c->a, c->m, c->n, c->lda);
}

/* Returns whether the call is still to be done. `illegal` is the position of its first illegal argument, or 0. */
static bool accept(family which, const qr_call *c, int illegal, double work_entries, int *info)
{
    routine r = {which, c->type};
    if (is_passed_on(r, c->m, c->n, short_side(c))) {
        call_system(which, c, info);
        return false;
    }
    *info = -illegal;
    if (illegal)
        report_illegal(r, illegal);
    else
        set_real(c->type, c->work, 0, work_entries > 1 ? work_entries : 1);
    return !illegal && c->lwork != WORK_QUERY;
}

static bool lacks_work(const qr_call *c, int64_t least)
{
    return c->lwork != WORK_QUERY && (c->lwork < 1 || c->lwork < least);
}

static crout_status factor(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const qr_call *c = call;
    return crout_qr(context, a_of(c), a_of(c), crout_view_by_cols(c->tau, c->type, 0, short_side(c), 1), NULL);
}

void geqrf(const qr_call *call, int *info)
{
    int illegal = call->m < 0                                   ? 1
                  : call->n < 0                                 ? 2
                  : call->lda < at_least_one(call->m)           ? 4
                  : lacks_work(call, call->m > 0 ? call->n : 1) ? 7
                                                                : 0;
    if (accept(GEQRF, call, illegal, (double)call->n * WORK_COLUMNS, info) && short_side(call) > 0 &&
        !done_by_crout((routine){GEQRF, call->type}, factor, call, a_of(call)))
        call_system(GEQRF, call, info);
}

/* Copies the top of each column of B to or from a packed matrix. Unlike crout_copy, it can't fail. */
static void exchange(const qr_call *c, char *packed, int rows, bool to_b)
{
    size_t entry = crout_type_size(c->type);
    for (int64_t j = 0; j < c->nrhs; j++) {
        char *in_b = (char *)c->b + j * c->ldb * entry, *apart = packed + j * long_side(c) * entry;
        memcpy(to_b ? in_b : apart, to_b ? apart : in_b, rows * entry);
    }
}

/* The QR factors of a wide A's transpose lie just where LAPACK has its LQ factors. That transpose is the conjugate of
 * the adjoint, so the system's matrix is then the conjugate of the factored one or of its adjoint. */
static crout_status fit_in(crout_context *context, const qr_call *c, crout_view x, bool overdetermined)
{
    bool wide = c->m < c->n;
    crout_view qr = wide ? crout_transposed(a_of(c)) : a_of(c), top = crout_block(x, 0, 0, qr.cols, x.cols);
    crout_view tau = crout_view_by_cols(c->work, c->type, 0, qr.cols, 1), r = crout_block(qr, 0, 0, qr.cols, qr.cols);
    unsigned conjugate = wide ? CROUT_CONJUGATE : 0;
    r = wide ? crout_conjugated(r) : r;
    crout_status status = crout_qr(context, qr, qr, tau, NULL);
    if (status == CROUT_OK && overdetermined)
        status = crout_qr_apply(context, (CROUT_TRANSPOSE | CROUT_CONJUGATE) ^ conjugate, qr, tau, x, x);
    if (status == CROUT_OK)
        status = overdetermined ? crout_solve_triangular(context, CROUT_UPPER, r, top, top, NULL)
                                : crout_solve_triangular(context, CROUT_LOWER, crout_adjoint(r), top, top, NULL);
    return status == CROUT_OK && !overdetermined ? crout_qr_apply(context, conjugate, qr, tau, x, x) : status;
}

/* B changes only at the end, and only if the call will not be given back. */
static crout_status fit(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const qr_call *c = call;
    bool overdetermined = (c->m >= c->n) == (c->trans == 'N');
    char *x = calloc((size_t)long_side(c) * (size_t)c->nrhs, crout_type_size(c->type));
    if (!x)
        return CROUT_NO_MEMORY;
    exchange(c, x, overdetermined ? long_side(c) : short_side(c), false);
    crout_status status = fit_in(context, c, crout_view_by_cols(x, c->type, 0, long_side(c), c->nrhs), overdetermined);
    bool is_last_resort = status == CROUT_NOT_FINITE && !system_routine((routine){GELS, c->type});
    for (int64_t i = 0; is_last_resort && i < (int64_t)long_side(c) * c->nrhs; i++)
        set_real(c->type, x, i, NAN);
    if (status == CROUT_OK || is_last_resort)
        exchange(c, x, long_side(c), true);
    free(x);
    return status;
}

static int illegal_in_gels(const qr_call *c, int64_t least_work)
{
    if (!is_one_of(c->trans, is_complex(c->type) ? "NC" : "NT"))
        return 1;
    if (c->m < 0 || c->n < 0 || c->nrhs < 0)
        return c->m < 0 ? 2 : c->n < 0 ? 3 : 4;
    if (c->lda < at_least_one(c->m))
        return 6;
    return c->ldb < at_least_one(long_side(c)) ? 8 : lacks_work(c, least_work) ? 10 : 0;
}

void gels(const qr_call *call, int *info)
{
    int64_t steps = short_side(call), widest = steps > call->nrhs ? steps : call->nrhs;
    double work_entries = (double)(steps + widest * WORK_COLUMNS);
    if (!accept(GELS, call, illegal_in_gels(call, steps + widest), work_entries, info))
        return;
    if (steps == 0 || call->nrhs == 0) {
        size_t entry = crout_type_size(call->type);
        for (int64_t j = 0; j < call->nrhs; j++)
            memset((char *)call->b + j * call->ldb * entry, 0, long_side(call) * entry);
    } else if (done_by_crout((routine){GELS, call->type}, fit, call, a_of(call))) {
        *info = first_zero_pivot(a_of(call));
        set_real(call->type, call->work, 0, work_entries);
    } else {
        call_system(GELS, call, info);
    }
}

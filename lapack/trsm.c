/* ?trsm and cblas_?trsm. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

#include <string.h>

typedef void fortran_trsm(const char *, const char *, const char *, const char *, const int *, const int *,
                          const void *, const void *, const int *, void *, const int *, size_t, size_t, size_t, size_t);

static void system_trsm(const trsm_call *t)
{
    ((fortran_trsm *)system_routine((routine){TRSM, t->type}))(&t->side, &t->uplo, &t->transa, &t->diag, &t->m, &t->n,
                                                               t->alpha, t->a, &t->lda, t->b, &t->ldb, 1, 1, 1, 1);
}

static int order_of(const trsm_call *t)
{
    return t->side == 'L' ? t->m : t->n;
}

/* Returns the position of the first illegal argument in the Fortran form, or 0. */
static int illegal_argument(const trsm_call *t, bool by_rows)
{
    if (!is_one_of(t->side, SIDE_LETTERS))
        return 1;
    if (!is_one_of(t->uplo, TRIANGLE_LETTERS))
        return 2;
    if (!is_one_of(t->transa, FORM_LETTERS))
        return 3;
    if (!is_one_of(t->diag, DIAGONAL_LETTERS))
        return 4;
    if (t->m < 0 || t->n < 0)
        return t->m < 0 ? 5 : 6;
    if (t->lda < at_least_one(order_of(t)))
        return 9;
    return t->ldb < at_least_one(by_rows ? t->n : t->m) ? 11 : 0;
}

static crout_status substitute(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const trsm_call *t = call;
    unsigned flags = ((t->uplo == 'U') != transposes(t->transa) ? CROUT_UPPER : CROUT_LOWER) |
                     (t->diag == 'U' ? CROUT_UNIT : 0) | (t->side == 'R' ? CROUT_RIGHT : 0);
    crout_view b = matrix_at(t->type, t->b, t->m, t->n, t->ldb);
    return crout_trsm(context, flags, scalar_at(t->type, t->alpha, 0),
                      operand_at(t->type, t->transa, t->a, order_of(t), order_of(t), t->lda), b, b, NULL);
}

static void take(routine r, const trsm_call *t)
{
    size_t entry = crout_type_size(t->type);
    if (t->m == 0 || t->n == 0)
        return;
    if (equals(scalar_at(t->type, t->alpha, 0), 0)) { /* then A must not be read */
        for (int64_t j = 0; j < t->n; j++)
            memset((char *)t->b + j * t->ldb * entry, 0, t->m * entry);
    } else if (!done_by_crout(r, substitute, t, matrix_at(t->type, t->b, t->m, t->n, t->ldb))) {
        system_trsm(t);
    }
}

void trsm(const trsm_call *call)
{
    routine r = {TRSM, call->type};
    if (is_passed_on(r, call->m, call->n, order_of(call)))
        system_trsm(call);
    else if (illegal_argument(call, false))
        report_illegal(r, illegal_argument(call, false));
    else
        take(r, call);
}

/* A row-major A X = alpha B is the column-major X' A' = alpha B', and the other way round. */
static trsm_call transposed_call(trsm_call t)
{
    char side = t.side == 'L' ? 'R' : 'L', uplo = t.uplo == 'U' ? 'L' : 'U';
    return (trsm_call){t.type, side, uplo, t.transa, t.diag, t.n, t.m, t.alpha, t.a, t.lda, t.b, t.ldb};
}

void cblas_trsm(int layout, trsm_call call)
{
    routine r = {CBLAS_TRSM, call.type};
    bool by_rows = layout == CBLAS_BY_ROWS;
    int illegal = illegal_argument(&call, by_rows);
    if (!by_rows && layout != CBLAS_BY_COLUMNS) {
        report_illegal(r, 1);
    } else if (illegal) {
        report_illegal(r, illegal + 1);
    } else {
        call = by_rows ? transposed_call(call) : call;
        take(r, &call);
    }
}

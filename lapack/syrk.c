/* ?syrk, ?herk and their CBLAS forms. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

typedef void fortran_syrk(const char *, const char *, const int *, const int *, const void *, const void *, const int *,
                          const void *, void *, const int *, size_t, size_t);

static void system_syrk(const syrk_call *s)
{
    ((fortran_syrk *)system_routine(s->fortran))(&s->uplo, &s->trans, &s->n, &s->k, s->alpha, s->a, &s->lda, s->beta,
                                                 s->c, &s->ldc, 1, 1);
}

static bool is_hermitian(const syrk_call *s)
{
    return s->fortran.family == HERK;
}

/* Returns the position of the first illegal argument in the Fortran form, or 0. */
static int illegal_argument(const syrk_call *s, bool by_rows)
{
    if (!is_one_of(s->uplo, TRIANGLE_LETTERS))
        return 1;
    if (!is_one_of(s->trans, is_hermitian(s) ? "NC" : is_complex(s->fortran.type) ? "NT" : "NTC"))
        return 2;
    if (s->n < 0 || s->k < 0)
        return s->n < 0 ? 3 : 4;
    if (s->lda < at_least_one(transposes(s->trans) != by_rows ? s->k : s->n))
        return 7;
    return s->ldc < at_least_one(s->n) ? 10 : 0;
}

static crout_scalar factor_at(const syrk_call *s, const void *address)
{
    crout_type type = s->fortran.type;
    return scalar_at(!is_hermitian(s) ? type : is_single(type) ? CROUT_F32 : CROUT_F64, address, 0);
}

/* With alpha = 0, A must not be read. */
static int depth_of(const syrk_call *s)
{
    return equals(factor_at(s, s->alpha), 0) ? 0 : s->k;
}

/* ?herk ignores the imaginary parts of C's diagonal, and leaves zeros there. */
static void make_diagonal_real(const syrk_call *s)
{
    for (int64_t i = 0; is_hermitian(s) && i < s->n; i++)
        set_real(s->fortran.type, s->c, i + i * s->ldc, scalar_at(s->fortran.type, s->c, i + i * s->ldc).re);
}

static crout_status update(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const syrk_call *s = call;
    crout_view a = operand_at(s->fortran.type, s->trans, s->a, s->n, depth_of(s), s->lda);
    crout_view b = crout_transposed(is_hermitian(s) ? crout_conjugated(a) : a);
    make_diagonal_real(s);
    crout_status status =
        crout_mul_triangle(context, triangle_flag(s->uplo), factor_at(s, s->alpha), a, b, factor_at(s, s->beta),
                           matrix_at(s->fortran.type, s->c, s->n, s->n, s->ldc));
    make_diagonal_real(s);
    return status;
}

static void take(routine r, const syrk_call *s)
{
    crout_scalar beta = factor_at(s, s->beta);
    if (s->n == 0 || (depth_of(s) == 0 && equals(beta, 1)))
        return;
    if (!done_by_crout(r, update, s, matrix_at(r.type, s->c, s->n, equals(beta, 0) ? 0 : s->n, s->ldc)))
        system_syrk(s);
}

void syrk(const syrk_call *call)
{
    if (is_passed_on(call->fortran, call->n, call->n, call->k))
        system_syrk(call);
    else if (illegal_argument(call, false))
        report_illegal(call->fortran, illegal_argument(call, false));
    else
        take(call->fortran, call);
}

/* A row-major update is the column-major one of the other triangle, by A's transpose. */
static syrk_call transposed_call(syrk_call s)
{
    s.uplo = s.uplo == 'U' ? 'L' : 'U';
    s.trans = (char)(transposes(s.trans) ? 'N' : is_hermitian(&s) ? 'C' : 'T');
    return s;
}

void cblas_syrk(int layout, syrk_call call)
{
    routine r = {CBLAS_GEMM + call.fortran.family, call.fortran.type};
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

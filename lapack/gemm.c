/* ?gemm and cblas_?gemm. */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

enum { SLAB_BYTES = 64 << 20 };

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *, const void *, const void *,
                          const int *, const void *, const int *, const void *, void *, const int *, size_t, size_t);

static void system_gemm(const gemm_call *g)
{
    ((fortran_gemm *)system_routine((routine){GEMM, g->type}))(&g->transa, &g->transb, &g->m, &g->n, &g->k, g->alpha,
                                                               g->a, &g->lda, g->b, &g->ldb, g->beta, g->c, &g->ldc, 1,
                                                               1);
}

/* Returns the position of the first illegal argument in the Fortran form, or 0. */
static int illegal_argument(const gemm_call *g, bool by_rows)
{
    if (!is_one_of(g->transa, FORM_LETTERS))
        return 1;
    if (!is_one_of(g->transb, FORM_LETTERS))
        return 2;
    if (g->m < 0 || g->n < 0 || g->k < 0)
        return g->m < 0 ? 3 : g->n < 0 ? 4 : 5;
    if (g->lda < at_least_one(transposes(g->transa) != by_rows ? g->k : g->m))
        return 8;
    if (g->ldb < at_least_one(transposes(g->transb) != by_rows ? g->n : g->k))
        return 10;
    return g->ldc < at_least_one(by_rows ? g->n : g->m) ? 13 : 0;
}

/* With alpha = 0, A and B must not be read. */
static int depth_of(const gemm_call *g)
{
    return equals(scalar_at(g->type, g->alpha, 0), 0) ? 0 : g->k;
}

static crout_status multiply(crout_context *context, const void *call, crout_view saved)
{
    (void)saved;
    const gemm_call *g = call;
    return crout_mul_scaled(context, scalar_at(g->type, g->alpha, 0),
                            operand_at(g->type, g->transa, g->a, g->m, depth_of(g), g->lda),
                            operand_at(g->type, g->transb, g->b, depth_of(g), g->n, g->ldb),
                            scalar_at(g->type, g->beta, 0), matrix_at(g->type, g->c, g->m, g->n, g->ldc));
}

static gemm_call columns_of(gemm_call g, int64_t first, int64_t most)
{
    size_t entry = crout_type_size(g.type);
    g.n = (int)(most < g.n - first ? most : g.n - first);
    if (first > 0) {
        g.b = (const char *)g.b + first * (transposes(g.transb) ? 1 : g.ldb) * entry;
        g.c = (char *)g.c + first * g.ldc * entry;
    }
    return g;
}

/* A C that is read must be saved, so an update of low rank takes it a slab at a time. Each slab sends A to the GPU
 * again, which costs little while it is twice as wide as A. */
static int64_t slab_width(const gemm_call *g)
{
    int64_t fitting = SLAB_BYTES / ((int64_t)crout_type_size(g->type) * g->m), least = 2 * (int64_t)g->k + 1;
    int64_t slabs = (g->n - 1) / (fitting > least ? fitting : least) + 1;
    return (g->n - 1) / slabs + 1;
}

static void take(routine r, const gemm_call *g)
{
    crout_scalar beta = scalar_at(g->type, g->beta, 0);
    if (g->m == 0 || g->n == 0 || (depth_of(g) == 0 && equals(beta, 1)))
        return;
    bool reads_c = !equals(beta, 0);
    int64_t width = reads_c ? slab_width(g) : g->n;
    outcome how = ON_CPU;
    for (int64_t first = 0; first < g->n && how != GIVEN_BACK; first += width) {
        gemm_call slab = columns_of(*g, first, width), rest = columns_of(*g, first, g->n);
        how = attempt(r, multiply, &slab, matrix_at(g->type, slab.c, g->m, reads_c ? slab.n : 0, g->ldc));
        if (how == GIVEN_BACK)
            system_gemm(&rest);
    }
    count_call(r, how);
}

void gemm(const gemm_call *call)
{
    routine r = {GEMM, call->type};
    if (is_passed_on(r, call->m, call->n, call->k))
        system_gemm(call);
    else if (illegal_argument(call, false))
        report_illegal(r, illegal_argument(call, false));
    else
        take(r, call);
}

/* A row-major product is the column-major product of the transposes, C' = B' A'. */
static gemm_call transposed_call(gemm_call g)
{
    return (gemm_call){g.type, g.transb, g.transa, g.n, g.m, g.k, g.alpha, g.b, g.ldb, g.a, g.lda, g.beta, g.c, g.ldc};
}

void cblas_gemm(int layout, gemm_call call)
{
    routine r = {CBLAS_GEMM, call.type};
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

/* The vendor's Gram product, and its routes through Cholesky's factor. syrk and potri fill only one triangle, which
 * favours the peer. */
#include "vendor.h"

#define cublasSherk cublasSsyrk
#define cublasDherk cublasDsyrk

static cublasFillMode_t triangle_of(enum route route)
{
    return route == UPPER_FORM ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

bool run_gram(const bench_case *c, enum route route)
{
    void *a = now.o.a.data, *x = now.o.x.data;
    int m = now.m, k = now.k;
    if (now.count > 1)
        return BLAS(gemmStridedBatched, CUBLAS_OP_N, CUBLAS_OP_C, m, m, k, now.one, a, m, c->m * c->k, a, m,
                    c->m * c->k, now.zero, x, m, c->m * c->m, now.count);
    if (route == BY_GEMM)
        return BLAS(gemm, CUBLAS_OP_N, CUBLAS_OP_C, m, m, k, now.one, a, m, a, m, now.zero, x, m);
    return BLAS(herk, triangle_of(route), CUBLAS_OP_N, m, k, now.one, a, m, now.zero, x, m);
}

static bool factor(const bench_case *c, cublasFillMode_t triangle)
{
    if (now.count > 1)
        return SOLVER(potrfBatched, triangle, now.m, now.factor_pointers, now.m, now.info, now.count);
    return !cusolverDnXpotrf(solver, solver_defaults, triangle, now.m, now.type, now.factors, now.m, now.type, now.work,
                             now.work_bytes, now.host_work, now.host_work_bytes, now.info);
}

/* One of the two solves. potrsBatched takes only one column. */
static bool solve_with_factor(const bench_case *c, cublasFillMode_t triangle, bool first)
{
    cublasOperation_t form = first == (triangle == CUBLAS_FILL_MODE_LOWER) ? CUBLAS_OP_N : CUBLAS_OP_C;
    if (now.count == 1)
        return BLAS(trsv, triangle, form, CUBLAS_DIAG_NON_UNIT, now.m, now.factors, now.m, now.o.x.data, 1);
    return BLAS(trsmBatched, CUBLAS_SIDE_LEFT, triangle, form, CUBLAS_DIAG_NON_UNIT, now.m, now.n, now.one,
                now.factor_pointers, now.m, now.x_pointers, now.m, now.count);
}

static bool substitute(const bench_case *c, enum route route)
{
    cublasFillMode_t triangle = triangle_of(route);
    if (route == BY_TRSV || (now.count > 1 && now.n > 1))
        return solve_with_factor(c, triangle, true) && solve_with_factor(c, triangle, false);
    if (now.count > 1)
        return SOLVER(potrsBatched, triangle, now.m, 1, now.factor_pointers, now.m, now.x_pointers, now.m, now.info,
                      now.count);
    return !cusolverDnXpotrs(solver, solver_defaults, triangle, now.m, now.n, now.type, now.factors, now.m, now.type,
                             now.o.x.data, now.m, now.info);
}

bool run_definite(const bench_case *c, enum route route)
{
    if (!factor(c, triangle_of(route)))
        return false;
    if (c->operation == INV_SPD && now.count == 1 && route != BY_POTRS)
        return SOLVER(potri, triangle_of(route), now.m, now.factors, now.m, now.work,
                      (int)(now.work_bytes / crout_type_size(c->type)), now.info);
    return c->operation == CHOLESKY || substitute(c, route);
}

void ask_definite_workspace(const bench_case *c)
{
    const enum route forms[] = {PLAIN, UPPER_FORM};
    for (int i = 0; i < 2; i++) {
        size_t on_device = 0, on_host = 0;
        int entries = 0;
        require(!cusolverDnXpotrf_bufferSize(solver, solver_defaults, triangle_of(forms[i]), now.m, now.type,
                                             now.factors, now.m, now.type, &on_device, &on_host) &&
                    (c->operation != INV_SPD ||
                     SOLVER(potri_bufferSize, triangle_of(forms[i]), now.m, now.factors, now.m, &entries)),
                "asking for the workspace of potrf and potri");
        raise_to(&now.work_bytes, on_device);
        raise_to(&now.work_bytes, (size_t)entries * crout_type_size(c->type));
        raise_to(&now.host_work_bytes, on_host);
    }
}

/* The vendor's QR and least squares. */
#include "vendor.h"

#define cusolverDnSunmqr cusolverDnSormqr
#define cusolverDnDunmqr cusolverDnDormqr
#define cusolverDnSunmqr_bufferSize cusolverDnSormqr_bufferSize
#define cusolverDnDunmqr_bufferSize cusolverDnDormqr_bufferSize

static cublasOperation_t adjoint_of(const bench_case *c)
{
    return parts_of(c->type) == 2 ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static bool run_batch(const bench_case *c)
{
    int refused = 0;
    bool started = c->operation == QR ? BLAS(geqrfBatched, now.m, now.k, now.factor_pointers, now.m, now.x_pointers,
                                             &refused, now.count)
                                      : BLAS(gelsBatched, CUBLAS_OP_N, now.m, now.k, now.n, now.factor_pointers, now.m,
                                             now.x_pointers, now.m, &refused, now.info, now.count);
    return started && !refused;
}

bool run_qr(const bench_case *c)
{
    void *tau = now.o.tau.data, *x = now.o.x.data;
    if (now.count > 1)
        return run_batch(c);
    if (cusolverDnXgeqrf(solver, solver_defaults, now.m, now.k, now.type, now.factors, now.m, now.type, tau, now.type,
                         now.work, now.work_bytes, now.host_work, now.host_work_bytes, now.info))
        return false;
    return c->operation == QR ||
           (SOLVER(unmqr, CUBLAS_SIDE_LEFT, adjoint_of(c), now.m, now.n, now.k, now.factors, now.m, tau, x, now.m,
                   now.work, (int)(now.work_bytes / crout_type_size(c->type)), now.info) &&
            BLAS(trsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, now.k, now.n,
                 now.one, now.factors, now.m, x, now.m));
}

void ask_qr_workspace(const bench_case *c)
{
    void *tau = now.o.tau.data;
    int entries = 0;
    require(!cusolverDnXgeqrf_bufferSize(solver, solver_defaults, now.m, now.k, now.type, now.factors, now.m, now.type,
                                         tau, now.type, &now.work_bytes, &now.host_work_bytes) &&
                (c->operation == QR || SOLVER(unmqr_bufferSize, CUBLAS_SIDE_LEFT, adjoint_of(c), now.m, now.n, now.k,
                                              now.factors, now.m, tau, now.o.x.data, now.m, &entries)),
            "asking for the workspace of geqrf and ormqr");
    raise_to(&now.work_bytes, (size_t)entries * crout_type_size(c->type));
}

/* What the vendor's routes share. */
#ifndef CROUT_BENCH_VENDOR_H
#define CROUT_BENCH_VENDOR_H

#include "side.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

/* Whether cublas?<name> succeeds, for the case's type. */
#define BLAS(name, ...)                                                                                                \
    ((c->type == CROUT_F32   ? cublasS##name(blas, __VA_ARGS__)                                                        \
      : c->type == CROUT_F64 ? cublasD##name(blas, __VA_ARGS__)                                                        \
      : c->type == CROUT_C64 ? cublasC##name(blas, __VA_ARGS__)                                                        \
                             : cublasZ##name(blas, __VA_ARGS__)) == CUBLAS_STATUS_SUCCESS)

/* Whether cusolverDn?<name> succeeds, for the case's type. */
#define SOLVER(name, ...)                                                                                              \
    ((c->type == CROUT_F32   ? cusolverDnS##name(solver, __VA_ARGS__)                                                  \
      : c->type == CROUT_F64 ? cusolverDnD##name(solver, __VA_ARGS__)                                                  \
      : c->type == CROUT_C64 ? cusolverDnC##name(solver, __VA_ARGS__)                                                  \
                             : cusolverDnZ##name(solver, __VA_ARGS__)) == CUSOLVER_STATUS_SUCCESS)

enum route {
    PLAIN,
    BY_TRSV,
    BY_TRSM,            /* PyTorch's route to the inverse of a column-major matrix */
    BY_TRANSPOSED_TRSM, /* and of a row-major one, which it factors as the transpose */
    BY_MATINV,
    UPPER_FORM,
    BY_POTRS,
    BY_GEMM,
    REFINED_F32, /* cuSOLVER's iterative refinement. These routes come last. */
    REFINED_TF32,
    REFINED_F16,
    ROUTE_COUNT
};
_Static_assert((int)ROUTE_COUNT <= (int)MAX_PEERS, "every route needs room for its side");

extern cublasHandle_t blas;
extern cusolverDnHandle_t solver;
extern cusolverDnParams_t solver_defaults;

/* The current case's arguments and workspace, all on the device but for host_work. */
typedef struct vendor_case {
    operands o;
    int m, n, k, count;
    cudaDataType type;
    const void *one, *zero;
    void *factors, *pivots, *info, *factor_pointers, *x_pointers, *work, *host_work;
    size_t work_bytes, host_work_bytes;
    cusolverDnIRSParams_t refinement[ROUTE_COUNT];
    cusolverDnIRSInfos_t refinement_report[ROUTE_COUNT];
} vendor_case;

extern vendor_case now;

static inline void require(bool succeeded, const char *what)
{
    if (!succeeded)
        give_up("%s failed", what);
}

static inline void raise_to(size_t *bytes, size_t needed)
{
    *bytes = needed > *bytes ? needed : *bytes;
}

/* vendor_definite.c has the routes of the Gram product and of positive definite matrices. */
bool run_gram(const bench_case *c, enum route route);
bool run_definite(const bench_case *c, enum route route);
/* Raises now.work_bytes and now.host_work_bytes to what those need. */
void ask_definite_workspace(const bench_case *c);

/* vendor_qr.c has QR and least squares. */
bool run_qr(const bench_case *c);
void ask_qr_workspace(const bench_case *c);

#endif

/* The routines, each written once for all types. The fields have BLAS's and LAPACK's names, and letters are capitals.
 */
#ifndef CROUT_LAPACK_CALLS_H
#define CROUT_LAPACK_CALLS_H

#include "routine.h"

typedef struct gemm_call {
    crout_type type;
    char transa, transb;
    int m, n, k;
    const void *alpha, *a;
    int lda;
    const void *b;
    int ldb;
    const void *beta;
    void *c;
    int ldc;
} gemm_call;

typedef struct trsm_call {
    crout_type type;
    char side, uplo, transa, diag;
    int m, n;
    const void *alpha, *a;
    int lda;
    void *b;
    int ldb;
} trsm_call;

/* Each routine uses some of the fields. */
typedef struct lu_call {
    crout_type type;
    char trans;
    int m, n, nrhs;
    void *a;
    int lda;
    int *ipiv;
    void *b;
    int ldb;
    void *work;
    int lwork;
} lu_call;

void gemm(const gemm_call *call);
void trsm(const trsm_call *call);

/* These two take only the calls that were not passed on. */
void cblas_gemm(int layout, gemm_call call);
void cblas_trsm(int layout, trsm_call call);

void getrf(const lu_call *call, int *info);
void getrs(const lu_call *call, int *info);
void getri(const lu_call *call, int *info);
void gesv(const lu_call *call, int *info);

#endif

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

/* For HERK, alpha and beta are real. */
typedef struct syrk_call {
    routine fortran;
    char uplo, trans;
    int n, k;
    const void *alpha, *a;
    int lda;
    const void *beta;
    void *c;
    int ldc;
} syrk_call;

/* In this struct and the next two, each routine uses some of the fields. */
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

typedef struct cholesky_call {
    crout_type type;
    char uplo;
    int n, nrhs;
    void *a;
    int lda;
    void *b;
    int ldb;
} cholesky_call;

typedef struct qr_call {
    crout_type type;
    char trans;
    int m, n, nrhs;
    void *a;
    int lda;
    void *tau, *b;
    int ldb;
    void *work;
    int lwork;
} qr_call;

void gemm(const gemm_call *call);
void trsm(const trsm_call *call);
void syrk(const syrk_call *call);

/* These take only the calls that were not passed on. */
void cblas_gemm(int layout, gemm_call call);
void cblas_trsm(int layout, trsm_call call);
void cblas_syrk(int layout, syrk_call call);

void getrf(const lu_call *call, int *info);
void getrs(const lu_call *call, int *info);
void getri(const lu_call *call, int *info);
void gesv(const lu_call *call, int *info);

void potrf(const cholesky_call *call, int *info);
void potrs(const cholesky_call *call, int *info);
void potri(const cholesky_call *call, int *info);
void posv(const cholesky_call *call, int *info);

void geqrf(const qr_call *call, int *info);
void gels(const qr_call *call, int *info);

#endif

/* A BLAS that signs its work: each entry of a product is 42. As in the reference, cblas_dgemm calls dgemm_. */
#include "routines.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,
            const int *ldc)
{
    for (int j = 0; j < *n; j++)
        for (int i = 0; i < *m; i++)
            c[i + j * *ldc] = 42;
}

void cblas_dgemm(int layout, int transa, int transb, int m, int n, int k, double alpha, const double *a, int lda,
                 const double *b, int ldb, double beta, double *c, int ldc)
{
    dgemm_("N", "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
}

/* crout looks for these, and never calls them here. */
const char cblas_sgemm, cblas_cgemm, cblas_zgemm;

/* NOLINTEND(misc-unused-parameters) */

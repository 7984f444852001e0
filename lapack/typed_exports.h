/* One type's routines under their standard names. exports.c includes this once for each, having defined
 *   TYPE                    its crout_type
 *   FORTRAN(x), CBLAS(x)    the names
 *   FACTOR, ADDRESS_OF(x)   how CBLAS passes alpha and beta, and the way to their address
 *   REAL                    for a complex type, that of its parts
 * The lengths that Fortran passes after its strings are left out: C callers often omit them. */

CROUT_API void FORTRAN(gemm)(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                             const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                             const void *beta, void *c, const int *ldc)
{
    gemm(&(gemm_call){TYPE, capital(*transa), capital(*transb), *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});
}

CROUT_API void FORTRAN(trsm)(const char *side, const char *uplo, const char *transa, const char *diag, const int *m,
                             const int *n, const void *alpha, const void *a, const int *lda, void *b, const int *ldb)
{
    trsm(&(trsm_call){TYPE, capital(*side), capital(*uplo), capital(*transa), capital(*diag), *m, *n, alpha, a, *lda, b,
                      *ldb});
}

CROUT_API void FORTRAN(getrf)(const int *m, const int *n, void *a, const int *lda, int *ipiv, int *info)
{
    getrf(&(lu_call){TYPE, .m = *m, .n = *n, .a = a, .lda = *lda, .ipiv = ipiv}, info);
}

CROUT_API void FORTRAN(getrs)(const char *trans, const int *n, const int *nrhs, void *a, const int *lda, int *ipiv,
                              void *b, const int *ldb, int *info)
{
    getrs(&(lu_call){TYPE, capital(*trans), *n, *n, *nrhs, a, *lda, ipiv, b, *ldb, NULL, 0}, info);
}

CROUT_API void FORTRAN(getri)(const int *n, void *a, const int *lda, int *ipiv, void *work, const int *lwork, int *info)
{
    getri(&(lu_call){TYPE, .m = *n, .n = *n, .a = a, .lda = *lda, .ipiv = ipiv, .work = work, .lwork = *lwork}, info);
}

CROUT_API void FORTRAN(gesv)(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b, const int *ldb,
                             int *info)
{
    gesv(&(lu_call){TYPE, 'N', *n, *n, *nrhs, a, *lda, ipiv, b, *ldb, NULL, 0}, info);
}

CROUT_API void FORTRAN(potrf)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    potrf(&(cholesky_call){TYPE, capital(*uplo), *n, 0, a, *lda, NULL, 0}, info);
}

CROUT_API void FORTRAN(potrs)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b,
                              const int *ldb, int *info)
{
    potrs(&(cholesky_call){TYPE, capital(*uplo), *n, *nrhs, a, *lda, b, *ldb}, info);
}

CROUT_API void FORTRAN(potri)(const char *uplo, const int *n, void *a, const int *lda, int *info)
{
    potri(&(cholesky_call){TYPE, capital(*uplo), *n, 0, a, *lda, NULL, 0}, info);
}

CROUT_API void FORTRAN(posv)(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b,
                             const int *ldb, int *info)
{
    posv(&(cholesky_call){TYPE, capital(*uplo), *n, *nrhs, a, *lda, b, *ldb}, info);
}

CROUT_API void FORTRAN(geqrf)(const int *m, const int *n, void *a, const int *lda, void *tau, void *work,
                              const int *lwork, int *info)
{
    geqrf(&(qr_call){TYPE, 'N', *m, *n, 0, a, *lda, tau, NULL, 0, work, *lwork}, info);
}

CROUT_API void FORTRAN(gels)(const char *trans, const int *m, const int *n, const int *nrhs, void *a, const int *lda,
                             void *b, const int *ldb, void *work, const int *lwork, int *info)
{
    gels(&(qr_call){TYPE, capital(*trans), *m, *n, *nrhs, a, *lda, NULL, b, *ldb, work, *lwork}, info);
}

CROUT_API void CBLAS(gemm)(int layout, int transa, int transb, int m, int n, int k, FACTOR alpha, const void *a,
                           int lda, const void *b, int ldb, FACTOR beta, void *c, int ldc)
{
    routine r = {CBLAS_GEMM, TYPE};
    if (is_passed_on(r, m, n, k)) {
        __typeof__(CBLAS(gemm)) *next = (__typeof__(next))system_routine(r);
        next(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
        return;
    }
    char form_a = letter_of(transa, FIRST_FORM, FORM_LETTERS), form_b = letter_of(transb, FIRST_FORM, FORM_LETTERS);
    cblas_gemm(layout,
               (gemm_call){TYPE, form_a, form_b, m, n, k, ADDRESS_OF(alpha), a, lda, b, ldb, ADDRESS_OF(beta), c, ldc});
}

CROUT_API void CBLAS(trsm)(int layout, int side, int uplo, int transa, int diag, int m, int n, FACTOR alpha,
                           const void *a, int lda, void *b, int ldb)
{
    routine r = {CBLAS_TRSM, TYPE};
    if (is_passed_on(r, m, n, side == FIRST_SIDE ? m : n)) {
        __typeof__(CBLAS(trsm)) *next = (__typeof__(next))system_routine(r);
        next(layout, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb);
        return;
    }
    cblas_trsm(layout,
               (trsm_call){TYPE, letter_of(side, FIRST_SIDE, SIDE_LETTERS),
                           letter_of(uplo, FIRST_TRIANGLE, TRIANGLE_LETTERS),
                           letter_of(transa, FIRST_FORM, FORM_LETTERS),
                           letter_of(diag, FIRST_DIAGONAL, DIAGONAL_LETTERS), m, n, ADDRESS_OF(alpha), a, lda, b, ldb});
}

RANK_K_UPDATE(syrk, SYRK, FACTOR, ADDRESS_OF)
#ifdef REAL
RANK_K_UPDATE(herk, HERK, REAL, &)
#endif

#undef REAL
#undef TYPE
#undef FORTRAN
#undef CBLAS
#undef FACTOR
#undef ADDRESS_OF

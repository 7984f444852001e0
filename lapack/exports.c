/* The names that programs call. */
/* NOLINTBEGIN(readability-duplicate-include) */
#include "arguments.h"
#include "attempt.h"
#include "calls.h"
#include "system.h"

/* ?syrk and ?herk differ only in how alpha and beta are passed. */
#define RANK_K_UPDATE(name, FAMILY, factor, address_of)                                                                \
    CROUT_API void FORTRAN(name)(const char *uplo, const char *trans, const int *n, const int *k, const void *alpha,   \
                                 const void *a, const int *lda, const void *beta, void *c, const int *ldc)             \
    {                                                                                                                  \
        syrk(&(syrk_call){{FAMILY, TYPE}, capital(*uplo), capital(*trans), *n, *k, alpha, a, *lda, beta, c, *ldc});    \
    }                                                                                                                  \
    CROUT_API void CBLAS(name)(int layout, int uplo, int trans, int n, int k, factor alpha, const void *a, int lda,    \
                               factor beta, void *c, int ldc)                                                          \
    {                                                                                                                  \
        routine r = {CBLAS_##FAMILY, TYPE};                                                                            \
        if (is_passed_on(r, n, n, k)) {                                                                                \
            __typeof__(CBLAS(name)) *next = (__typeof__(next))system_routine(r);                                       \
            next(layout, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);                                              \
            return;                                                                                                    \
        }                                                                                                              \
        char triangle = letter_of(uplo, FIRST_TRIANGLE, TRIANGLE_LETTERS),                                             \
             form = letter_of(trans, FIRST_FORM, FORM_LETTERS);                                                        \
        cblas_syrk(                                                                                                    \
            layout,                                                                                                    \
            (syrk_call){{FAMILY, TYPE}, triangle, form, n, k, address_of(alpha), a, lda, address_of(beta), c, ldc});   \
    }

#define TYPE CROUT_F32
#define FORTRAN(x) s##x##_
#define CBLAS(x) cblas_s##x
#define FACTOR float
#define ADDRESS_OF(x) (&(x))
#include "typed_exports.h"

#define TYPE CROUT_F64
#define FORTRAN(x) d##x##_
#define CBLAS(x) cblas_d##x
#define FACTOR double
#define ADDRESS_OF(x) (&(x))
#include "typed_exports.h"

#define TYPE CROUT_C64
#define REAL float
#define FORTRAN(x) c##x##_
#define CBLAS(x) cblas_c##x
#define FACTOR const void *
#define ADDRESS_OF(x) (x)
#include "typed_exports.h"

#define TYPE CROUT_C128
#define REAL double
#define FORTRAN(x) z##x##_
#define CBLAS(x) cblas_z##x
#define FACTOR const void *
#define ADDRESS_OF(x) (x)
#include "typed_exports.h"
/* NOLINTEND(readability-duplicate-include) */

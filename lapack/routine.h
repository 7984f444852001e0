/* The routines that this library stands in for. */
#ifndef CROUT_LAPACK_ROUTINE_H
#define CROUT_LAPACK_ROUTINE_H

#include "crout.h"

#include <stdbool.h>
#include <stdio.h>

/* The CBLAS forms come last, in the order of their Fortran forms, which come first. */
typedef enum family {
    GEMM,
    TRSM,
    SYRK,
    HERK,
    GETRF,
    GETRS,
    GETRI,
    GESV,
    POTRF,
    POTRS,
    POTRI,
    POSV,
    GEQRF,
    GELS,
    CBLAS_GEMM,
    CBLAS_TRSM,
    CBLAS_SYRK,
    CBLAS_HERK,
    FAMILY_COUNT
} family;

enum { TYPE_COUNT = CROUT_C128 + 1 };

typedef struct routine {
    family family;
    crout_type type;
} routine;

typedef struct routine_name {
    char text[16];
} routine_name;

static inline bool is_cblas(routine r)
{
    return r.family >= CBLAS_GEMM;
}

static inline routine fortran_form(routine r)
{
    return (routine){is_cblas(r) ? r.family - CBLAS_GEMM : r.family, r.type};
}

/* Returns the routine's exported name, such as dgemm_ or cblas_dgemm. */
static inline routine_name symbol_of(routine r)
{
    static const char stems[CBLAS_GEMM][6] = {"gemm", "trsm",  "syrk",  "herk",  "getrf", "getrs", "getri",
                                              "gesv", "potrf", "potrs", "potri", "posv",  "geqrf", "gels"};
    routine_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%c%.5s%s", is_cblas(r) ? "cblas_" : "", "?sdcz"[r.type],
                   stems[fortran_form(r).family], is_cblas(r) ? "" : "_");
    return name;
}

#endif

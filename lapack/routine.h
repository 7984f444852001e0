/* The routines that this library stands in for. */
#ifndef CROUT_LAPACK_ROUTINE_H
#define CROUT_LAPACK_ROUTINE_H

#include "crout.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum family { GEMM, TRSM, GETRF, GETRS, GETRI, GESV, CBLAS_GEMM, CBLAS_TRSM, FAMILY_COUNT } family;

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
    return (routine){r.family == CBLAS_GEMM ? GEMM : r.family == CBLAS_TRSM ? TRSM : r.family, r.type};
}

/* Returns the routine's exported name, such as dgemm_ or cblas_dgemm. */
static inline routine_name symbol_of(routine r)
{
    static const char stems[FAMILY_COUNT][6] = {"gemm", "trsm", "getrf", "getrs", "getri", "gesv", "gemm", "trsm"};
    routine_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%c%.5s%s", is_cblas(r) ? "cblas_" : "", "?sdcz"[r.type],
                   stems[r.family], is_cblas(r) ? "" : "_");
    return name;
}

#endif

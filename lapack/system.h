/* The BLAS and LAPACK that the program would use without this library. */
#ifndef CROUT_LAPACK_SYSTEM_H
#define CROUT_LAPACK_SYSTEM_H

#include "routine.h"

typedef void any_function(void);

/* Returns the system's routine, or NULL. It is never one of this library's, nor of a copy of this library. */
any_function *system_routine(routine r);

/* Tells the program's xerbla, or cblas_xerbla, that this argument, counted from 1, is illegal. It may not return. */
void report_illegal(routine r, int position);

#endif

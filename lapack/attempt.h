/* Decides which library takes a call, and tries it on crout in a way that can be undone.
 *
 * BLAS can't report a failure, and where crout answers a bad matrix with NaN, LAPACK gives whatever its arithmetic
 * does. In both cases the output is put back as it was, and the system's library gets the call. */
#ifndef CROUT_LAPACK_ATTEMPT_H
#define CROUT_LAPACK_ATTEMPT_H

#include "counts.h"

/* Whether a call of about m n k multiply-adds goes straight to the system's library. If so, it is counted. */
bool is_passed_on(routine r, int m, int n, int k);

/* `saved` is a copy of what the call overwrites. */
typedef crout_status crout_work(crout_context *context, const void *call, crout_view saved);

/* `overwritten` is the column-major operand that is both read and written, or an empty view. After GIVEN_BACK it is as
 * it was, and the system has the routine's Fortran form. */
outcome attempt(routine r, crout_work *work, const void *call, crout_view overwritten);

/* Makes an attempt and counts the call. Returns whether it is done. */
bool done_by_crout(routine r, crout_work *work, const void *call, crout_view overwritten);

/* The same for a routine that may write only one triangle of A. In the place of `saved`, the work gets a matrix for its
 * whole result, and that triangle is copied to A if it succeeds. */
bool triangle_done_by_crout(routine r, crout_work *work, const void *call, crout_view a, char uplo);

#endif

/* Solutions and determinants, from the LU of a scaled matrix. Every rank calls these. */
#ifndef CROUT_MPI_FACTORS_H
#define CROUT_MPI_FACTORS_H

#include "matrix.h"

typedef struct factors {
    const matrix *lu;
    int *pivots;
    int *row_shifts, *col_shifts;
    int zero_pivot; /* the first, from 0, or -1 */
    double rcond;   /* after scaling */
} factors;

/* Overwrites A. It fails on NaN and Inf, but not on a singular matrix. Either way, free `f`. */
bool factor(team *t, const matrix *a, factors *f);
void free_factors(factors *f);

bool is_nearly_singular(const factors *f);

/* Overwrites B with X. */
bool solve(team *t, const factors *f, const matrix *b);
bool determinant(team *t, const factors *f, crout_determinant *result);

#endif

/* Solutions and determinants, from the LU of a scaled matrix. Every rank calls these. */
#ifndef CROUT_MPI_FACTORS_H
#define CROUT_MPI_FACTORS_H

#include "matrix.h"

typedef struct factors {
    const matrix *lu;
    int *pivots;
    int *row_exponents, *col_exponents;
    int zero_pivot; /* the first, from 0, or -1 */
    double rcond;   /* after scaling */
} factors;

/* Overwrites A. It fails on NaN and Inf, but not on a singular matrix. Either way, free `f`. */
bool factor(job *world, const matrix *a, factors *f);
void free_factors(factors *f);

bool is_nearly_singular(const factors *f);

/* Overwrites B with X. */
bool solve(job *world, const factors *f, const matrix *b);
bool determinant(job *world, const factors *f, crout_determinant *result);

#endif

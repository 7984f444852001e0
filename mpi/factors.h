/* Solutions and determinants, from the LU of a scaled matrix. Every rank calls these. */
#ifndef CROUT_MPI_FACTORS_H
#define CROUT_MPI_FACTORS_H

#include "residual.h"

typedef struct factors {
    const matrix *lu;
    int *pivots;
    int *row_exponents, *col_exponents;
    int zero_pivot; /* the first, from 0, or -1 */
    double rcond;   /* after scaling */
    /* The 1-norm and the sketch of the scaled A, and the backward error of its factors. */
    double norm;
    sketch *of_a;
    double error;
} factors;

/* Overwrites A. It fails on NaN and Inf, but not on a singular matrix. Either way, free `f`. */
bool factor(job *world, const matrix *a, factors *f);
void free_factors(factors *f);

bool is_nearly_singular(const factors *f);
/* Whether a backward error, of the factors or of a solution, shows that pivot growth has spoilt them. */
bool is_spoilt(const factors *f, double error);

/* Overwrites B with X, and measures the backward error of X's worst column. */
bool solve(job *world, const factors *f, const matrix *b, double *error);
bool determinant(job *world, const factors *f, crout_determinant *result);

#endif

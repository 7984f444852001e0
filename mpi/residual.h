/* Residuals of the factors and of solutions, which show whether pivot growth has spoilt them. Every rank calls these.
 *
 * The factors overwrite A, and a copy would double the memory. So, as in Freivalds' test of a product, a residual R is
 * measured through W R, where W is a few rows of pseudo-random weights, and only W A has to be kept. */
#ifndef CROUT_MPI_RESIDUAL_H
#define CROUT_MPI_RESIDUAL_H

#include "matrix.h"

#include <complex.h>
#include <math.h>

enum { SKETCH_ROWS = 4 };

/* A column of W M. The sums are those of M's column divided by 2^exponent, so that they can't overflow. */
typedef struct sketch {
    double complex sums[SKETCH_ROWS];
    double squares; /* the sum of that column's squared magnitudes */
    double exponent;
} sketch;

/* Returns the larger error, or NaN if either is. */
static inline double worse(double a, double b)
{
    return b > a || isnan(b) ? b : a;
}

/* Sets `of_a` to W times `count` columns of A, from the column `first`. Each rank gets all of it. */
void sketch_columns(const matrix *a, int first, int count, sketch *of_a);

/* These two return the largest backward error of a column, or NaN. `of_a` and `norm`, the 1-norm, are those of A. */

/* Measures B - A X for `count` columns of X, from the column `first`. `work` has that many entries. */
double solution_error(const sketch *of_a, double norm, const sketch *of_b, const matrix *x, int first, int count,
                      sketch *work);
/* Measures A - P L U. `swaps` has the row, from 1, that each row was swapped with. `work` has 2 n entries. */
double factors_error(const sketch *of_a, double norm, const matrix *lu, const int *swaps, sketch *work);

#endif

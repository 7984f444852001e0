/* Scaling by powers of two, which rounds nothing, and looking for NaN and Inf. Every rank calls these. */
#ifndef CROUT_MPI_SCALING_H
#define CROUT_MPI_SCALING_H

#include "matrix.h"

typedef enum side { ROWS, COLUMNS } side;

/* Fails if A holds NaN or Inf, with a message that ends in the likely cause. */
bool require_finite(job *world, const matrix *a, const char *cause);

/* If the largest entries of the rows, or columns, are uneven or extreme, this brings them into [1, 2).
 * `exponents` gets the exponent of each one's factor, on every rank. */
bool equilibrate(job *world, const matrix *a, side which, int *exponents);
/* Multiplies each row or column by 2 to its exponent. */
void scale_lines(const matrix *a, side which, const int *exponents);

#endif

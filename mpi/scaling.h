/* Scaling by powers of two, which rounds nothing, and looking for NaN and Inf. Every rank calls these. */
#ifndef CROUT_MPI_SCALING_H
#define CROUT_MPI_SCALING_H

#include "matrix.h"

typedef enum side { ROWS, COLUMNS } side;

/* Fails with crout's usual message. */
bool require_finite(team *t, const matrix *a);

/* If the largest entries of the rows, or columns, are uneven or extreme, this brings them into [1, 2).
 * `shifts` gets the exponent of each one's factor, on every rank. */
bool equilibrate(team *t, const matrix *a, side which, int *shifts);
void shift(const matrix *a, side which, const int *shifts);

#endif

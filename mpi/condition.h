/* The condition number of a distributed matrix, from its factors. */
#ifndef CROUT_MPI_CONDITION_H
#define CROUT_MPI_CONDITION_H

#include "matrix.h"

/* Estimates the reciprocal condition number in the 1-norm, given that norm of A. Every rank calls it. */
bool estimate_rcond(job *world, const matrix *lu, const int *pivots, double norm, double *rcond);

#endif

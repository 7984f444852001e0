/* The ScaLAPACK routines in use, on matrices of any type. Every rank calls them. */
#ifndef CROUT_MPI_SCALAPACK_H
#define CROUT_MPI_SCALAPACK_H

#include "matrix.h"

void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_exit(int keep_mpi);

void scalapack_multiply(const matrix *a, const matrix *b, const matrix *c);

/* Returns the first zero pivot, from 1, or 0. `pivots` has room for a block more than this rank's rows, and gets the
 * global row, from 1, that each of them was swapped with. */
int scalapack_factor(const matrix *a, int *pivots);
/* Overwrites `count` columns of B, from the column `first`, with their solution by A or its adjoint. */
void scalapack_solve(const matrix *lu, const int *pivots, bool adjoint, const matrix *b, int first, int count);

/* Gives the 1-norm. */
bool scalapack_norm(job *world, const matrix *a, double *norm);

#endif

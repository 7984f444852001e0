/* The result goes into a draft, which takes the old file's place only once it is whole. Every rank calls these. */
#ifndef CROUT_MPI_OUTPUT_H
#define CROUT_MPI_OUTPUT_H

#include "matrix.h"

/* Tries the output's folder before the work, so that a bad path wastes none. */
bool check_output(job *world, const char *path);
bool write_output(job *world, const char *path, const matrix *a, bool as_vector);

#endif

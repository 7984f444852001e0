/* The result goes into a draft, which takes the old file's place only once it is whole. Every rank calls these. */
#ifndef CROUT_MPI_OUTPUT_H
#define CROUT_MPI_OUTPUT_H

#include "matrix.h"

/* Fails before the work, where writing would fail after it. */
bool check_output(team *t, const char *path);
bool write_output(team *t, const char *path, const matrix *a, bool as_vector);

#endif

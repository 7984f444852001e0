/* From the files' shapes to a grid of ranks and the matrices on it. */
#ifndef CROUT_MPI_LAYOUT_H
#define CROUT_MPI_LAYOUT_H

#include "blocks.h"
#include "request.h"

enum { MOST_MATRICES = 3 };

/* Every rank calls this. It checks the shapes and types, forms the grid, and allocates A, and B and C if they are
 * needed. The caller frees their data. */
bool lay_out(team *t, const request *r, const npy_file *files, matrix matrices[MOST_MATRICES]);

#endif

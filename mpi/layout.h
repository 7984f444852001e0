/* Chooses a process grid for the files' shapes, and distributes the matrices over it. */
#ifndef CROUT_MPI_LAYOUT_H
#define CROUT_MPI_LAYOUT_H

#include "blocks.h"
#include "request.h"

enum { MAX_MATRICES = 3 };

/* Every rank calls this. It checks the shapes and types, forms the grid, and allocates A, and B and C if they are
 * needed. The caller frees their data. */
bool lay_out(job *world, const request *r, const npy_file *files, matrix matrices[MAX_MATRICES]);

#endif

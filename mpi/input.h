/* Checking the input files. */
#ifndef CROUT_MPI_INPUT_H
#define CROUT_MPI_INPUT_H

#include "blocks.h"

/* Every rank calls this. It reads the header, and makes sure that the file holds what that promises. */
bool inspect_input(job *world, const char *path, npy_file *file);

#endif

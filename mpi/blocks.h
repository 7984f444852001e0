/* Moving each rank's own blocks between a .npy file and its memory. */
#ifndef CROUT_MPI_BLOCKS_H
#define CROUT_MPI_BLOCKS_H

#include "common/npy_header.h"
#include "matrix.h"

typedef struct npy_file {
    const char *path;
    npy_header header;
    size_t header_bytes;
    int rows, cols;
    crout_type type; /* f64 for integers */
} npy_file;

typedef enum direction { READING, WRITING } direction;

/* Every rank calls this. `path` is opened, and `file` says what it holds. */
bool move_blocks(job *world, const char *path, const npy_file *file, const matrix *a, direction way);

#endif

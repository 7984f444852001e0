/* A matrix that is distributed over the process grid in ScaLAPACK's block-cyclic layout. */
#ifndef CROUT_MPI_MATRIX_H
#define CROUT_MPI_MATRIX_H

#include "crout.h"
#include "job.h"

/* How the rows, or the columns, are distributed: block i goes to process i modulo `processes`. */
typedef struct axis {
    int size, block, processes;
    int process, owned; /* this rank's coordinate in the grid, and how many lines it holds */
} axis;

typedef struct matrix {
    axis rows, cols;
    crout_view local; /* column-major */
    int descriptor[9];
} matrix;

/* Returns a block size of at most `block`, and small enough for every process to get a fair share. */
int fair_block(int size, int processes, int block);
axis make_axis(int size, int block, int processes, int process);

static inline int global_index(axis a, int owned_index)
{
    return (owned_index / a.block * a.processes + a.process) * a.block + owned_index % a.block;
}

/* Returns the local index of a line, or -1 if another process holds it. */
static inline int owned_index(axis a, int global)
{
    int block = global / a.block;
    return block % a.processes == a.process ? block / a.processes * a.block + global % a.block : -1;
}

/* Describes a matrix, but doesn't allocate its data. */
matrix shape_matrix(const job *world, crout_type type, axis rows, axis cols);
double local_bytes(const matrix *a);
/* Every rank calls this. It allocates the matrices' data, and fills it with zeros. */
bool allocate_matrices(job *world, matrix *each, int count);

static inline bool is_complex(int type)
{
    return type == CROUT_C64 || type == CROUT_C128;
}

static inline bool is_single(int type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

/* These two index an array of any type as if it held real numbers. */
static inline double part_at(const void *data, int type, int64_t index)
{
    return is_single(type) ? ((const float *)data)[index] : ((const double *)data)[index];
}

static inline void set_part(void *data, int type, int64_t index, double value)
{
    if (is_single(type))
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

#endif

/* A matrix that is dealt out over the grid in blocks, as ScaLAPACK wants it. */
#ifndef CROUT_MPI_MATRIX_H
#define CROUT_MPI_MATRIX_H

#include "crout.h"
#include "team.h"

/* The rows or the columns: block i goes to place i modulo `places`. */
typedef struct axis {
    int size, block, places;
    int place, owned; /* this rank's */
} axis;

typedef struct matrix {
    axis rows, cols;
    crout_view local; /* column-major */
    int descriptor[9];
} matrix;

/* With blocks of at most `block`, and short enough for every place to get a fair share. */
int fair_block(int size, int places, int block);
axis make_axis(int size, int block, int places, int place);

static inline int global_index(axis a, int owned_index)
{
    return (owned_index / a.block * a.places + a.place) * a.block + owned_index % a.block;
}

/* Or -1 if it is another's. */
static inline int owned_index(axis a, int global)
{
    int block = global / a.block;
    return block % a.places == a.place ? block / a.places * a.block + global % a.block : -1;
}

/* Without its data. */
matrix shape_matrix(const team *t, crout_type type, axis rows, axis cols);
double local_bytes(const matrix *a);
/* Every rank calls this. It fills them with zeros. */
bool allocate_matrices(team *t, matrix *each, int count);

static inline bool is_complex(int type)
{
    return type == CROUT_C64 || type == CROUT_C128;
}

static inline bool is_single(int type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

/* An array of any type, seen as one of real numbers. */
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

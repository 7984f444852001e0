/* Products of a matrix, wherever it lies, with vectors on the host in double-double arithmetic. */
#ifndef CROUT_BENCH_PROBE_H
#define CROUT_BENCH_PROBE_H

#include "entries.h"

typedef struct vector {
    wide *entries;
    int64_t length;
} vector;

/* Frees every vector made so far. */
void forget_vectors(void);

vector unit_vector(int64_t length, int64_t index);
vector random_signs(int64_t length);
vector times(crout_view a, part taken, vector x);
vector column(crout_view a, int64_t index);
/* Sets x to x + sign y, and returns it. The bounds add. */
vector add_to(vector x, double sign, vector y);

crout_scalar rounded(wide x);
double magnitude(wide x);
double vector_norm(vector x);
double matrix_norm(crout_view a, part taken);

/* Returns the larger, or NaN if either is. */
static inline double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

#endif

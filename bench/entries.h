/* How entries are made and summed, the same on the host and on the device, and with nothing of the library's. */
#ifndef CROUT_BENCH_ENTRIES_H
#define CROUT_BENCH_ENTRIES_H

#include "crout.h"

#include <math.h>
#include <stdbool.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__ inline
#else
#define ANYWHERE static inline
#endif

ANYWHERE int parts_of(int type)
{
    return type == CROUT_C64 || type == CROUT_C128 ? 2 : 1;
}

ANYWHERE bool has_floats(int type)
{
    return type == CROUT_F32 || type == CROUT_C64;
}

/* ---- Making ---- */

typedef enum pattern {
    UNIFORM,
    HEAVY_DIAGONAL,    /* for triangles, since a uniform one's inverse overflows */
    POSITIVE_DEFINITE, /* Hermitian, with uniform entries beside a heavy diagonal */
    GRADED_COLUMNS,    /* the first column is huge and the second tiny */
    GRADED_ROWS,       /* the first row is tiny and the second huge */
    UNIFORM_LOWER,
    UNIFORM_SPARSE, /* one entry in 20 is set */
    IDENTITY,
    ZEROS,
    NANS
} pattern;

/* A counter-based generator, so that threads can make entries in any order. */
ANYWHERE uint64_t scrambled(uint64_t seed, uint64_t index)
{
    uint64_t bits = (index + (seed << 40) + 1) * 0x9e3779b97f4a7c15U;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

/* In these functions, `index` counts the real numbers of a packed view. */
ANYWHERE int64_t row_of(const crout_view *a, int64_t index)
{
    return index / parts_of(a->type) / a->row_stride % a->rows;
}

ANYWHERE int64_t col_of(const crout_view *a, int64_t index)
{
    return index / parts_of(a->type) / a->col_stride % a->cols;
}

ANYWHERE bool on_diagonal(const crout_view *a, int64_t index)
{
    return row_of(a, index) == col_of(a, index) && index % parts_of(a->type) == 0;
}

ANYWHERE double grading(int type, int64_t line)
{
    double huge = has_floats(type) ? 0x1p20 : 0x1p100;
    return line == 0 ? huge : line == 1 ? 1 / huge : 1;
}

ANYWHERE double uniform_at(uint64_t seed, int64_t index)
{
    return (double)(int64_t)scrambled(seed, (uint64_t)index) * 0x1p-63;
}

ANYWHERE double definite_at(const crout_view *a, uint64_t seed, int64_t index)
{
    int64_t above = col_of(a, index) - row_of(a, index);
    bool is_imaginary = index % parts_of(a->type) == 1;
    if (above == 0)
        return is_imaginary ? 0 : uniform_at(seed, index) + 3 * sqrt((double)a->rows);
    if (above < 0)
        return uniform_at(seed, index);
    double mirrored = uniform_at(seed, index + above * (a->row_stride - a->col_stride) * parts_of(a->type));
    return is_imaginary ? -mirrored : mirrored;
}

ANYWHERE double patterned(const crout_view *a, pattern kind, uint64_t seed, int64_t index)
{
    double uniform = uniform_at(seed, index);
    switch (kind) {
    case UNIFORM: return uniform;
    case HEAVY_DIAGONAL: return on_diagonal(a, index) ? uniform + 2 * sqrt((double)a->rows) : uniform;
    case POSITIVE_DEFINITE: return definite_at(a, seed, index);
    case GRADED_COLUMNS: return uniform * grading(a->type, col_of(a, index));
    case GRADED_ROWS: return uniform / grading(a->type, row_of(a, index));
    case UNIFORM_LOWER: return row_of(a, index) >= col_of(a, index) ? uniform : 0;
    case UNIFORM_SPARSE: return scrambled(seed + 16, (uint64_t)(index / parts_of(a->type))) % 20 ? 0 : uniform;
    case IDENTITY: return on_diagonal(a, index);
    case ZEROS: return 0;
    case NANS: break;
    }
    return (double)NAN;
}

ANYWHERE int64_t reals_in(const crout_view *a)
{
    return a->rows * a->cols * a->count * parts_of(a->type);
}

/* Sets one real number of a packed view. */
ANYWHERE void fill_real(const crout_view *a, pattern kind, uint64_t seed, int64_t index)
{
    if (has_floats(a->type))
        ((float *)a->data)[index] = (float)patterned(a, kind, seed, index);
    else
        ((double *)a->data)[index] = patterned(a, kind, seed, index);
}

/* ---- Summing ---- */

/* A double-double: the unevaluated sum of two doubles, good to about 100 bits. */
typedef struct wide_real {
    double high, low;
} wide_real;

typedef struct wide {
    wide_real re, im;
    double bound; /* the sum of the magnitudes of the terms that made it */
} wide;

typedef enum part { WHOLE, UPPER, LOWER, UNIT_LOWER } part;

/* sum += a x, with the rounding errors recovered by Knuth's TwoSum and a fused multiply-add. */
ANYWHERE void add_real_product(wide_real *sum, double a, wide_real x)
{
    double product = a * x.high, total = sum->high + product, taken = total - sum->high;
    sum->low += ((sum->high - (total - taken)) + (product - taken)) + (fma(a, x.high, -product) + a * x.low);
    sum->high = total;
}

ANYWHERE double real_at(const crout_view *a, int64_t index)
{
    return has_floats(a->type) ? ((const float *)a->data)[index] : ((const double *)a->data)[index];
}

/* sum += A(row, col) x[col] */
ANYWHERE void add_term(wide *sum, const crout_view *a, part taken, int64_t row, int64_t col, const wide *x)
{
    if (taken == UPPER ? row > col : taken != WHOLE && row < col)
        return;
    bool unit = taken == UNIT_LOWER && row == col;
    int64_t index = (row * a->row_stride + col * a->col_stride) * parts_of(a->type);
    double re = unit ? 1 : real_at(a, index), size = fabs(re);
    add_real_product(&sum->re, re, x[col].re);
    if (parts_of(a->type) == 2) {
        double im = unit ? 0 : real_at(a, index + 1) * (a->flags & CROUT_VIEW_CONJUGATED ? -1 : 1);
        add_real_product(&sum->re, -im, x[col].im);
        add_real_product(&sum->im, re, x[col].im);
        add_real_product(&sum->im, im, x[col].re);
        size = sqrt(re * re + im * im);
    }
    sum->bound += size * x[col].bound;
}

#endif

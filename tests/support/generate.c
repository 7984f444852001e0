#include "support/generate.h"
#include "support/case.h"
#include "support/reference.h"

#include <float.h>
#include <math.h>

const int edge_sizes[28] = {1,  2,  3,   5,   7,   8,   9,   15,  16,  17,  31,  32,   33,   63,
                            64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1023, 1024, 1025};

const char *const family_names[FAMILY_KINDS] = {
    "diagonal",       "upper",           "lower",           "well conditioned", "first column zero", "last column zero",
    "last half zero", "ill conditioned", "nearly singular", "near underflow",   "near overflow"};

bool edge_gets_type(int size, int type)
{
    if (size < 255)
        return true;
    if (size < 1023)
        return (size + size / 500 + type) % 2 == 0;
    return size == 1025 ? !is_complex(type) : type == (size == 1024 ? CROUT_C64 : CROUT_C128);
}

int draw_type(void)
{
    return (int)draw_between(CROUT_F32, CROUT_C128);
}

int64_t draw_size(int64_t most)
{
    int64_t ceiling = (int64_t)1 << draw_between(2, 9);
    int64_t size = draw_bits() % 3 ? draw_between(1, ceiling) : ceiling / 2 + draw_between(-1, 1);
    return size <= most ? size : draw_between(1, most);
}

wide_number draw_number(int type)
{
    double re = draw_uniform();
    return rounded_to(type, complex_of(re, is_complex(type) ? draw_uniform() : 0));
}

wide uniform_matrix(int type, int64_t rows, int64_t cols, int64_t count)
{
    wide a = wide_zeros(type, rows, cols, count);
    for (int64_t e = 0; e < entry_count(a); e++)
        a.entries[e] = draw_number(type);
    return a;
}

wide integer_matrix(int type, int64_t rows, int64_t cols, int64_t count, int largest)
{
    wide a = wide_zeros(type, rows, cols, count);
    for (int64_t e = 0; e < entry_count(a); e++) {
        double re = (double)draw_between(-largest, largest);
        a.entries[e] = complex_of(re, is_complex(type) ? (double)draw_between(-largest, largest) : 0);
    }
    return a;
}

wide tame_triangles(int type, int64_t n, int64_t count)
{
    wide a = wide_zeros(type, n, n, count);
    double shrink = 1 / sqrt((double)n);
    FOR_EACH_ENTRY (a, i, j, m) {
        wide_number z = draw_number(type);
        *at(a, i, j, m) = rounded_to(type, i == j ? z + copysign(1, creal(z)) : z * shrink);
    }
    return a;
}

/* Mixes every column into every other by a butterfly of plane rotations, each of determinant 1. */
static void rotate_columns(wide a)
{
    for (int64_t m = 0; m < a.count; m++)
        for (int64_t gap = 1; gap < a.cols; gap *= 2)
            for (int64_t j = 0; j < a.cols; j++) {
                int wide_type = is_complex(a.type) ? CROUT_C128 : CROUT_F64;
                wide_number c = draw_number(wide_type), s = draw_number(wide_type);
                double length = hypot(modulus_of(c), modulus_of(s));
                wide_number *left = at(a, 0, j, m), *right = at(a, 0, (j + gap) % a.cols, m);
                c /= length;
                s /= length;
                for (int64_t i = 0; i < a.rows; i++) {
                    wide_number x = left[i], y = right[i];
                    left[i] = c * x + s * y;
                    right[i] = conj(c) * y - conj(s) * x;
                }
            }
}

static wide graded_diagonal(int type, int64_t rows, int64_t cols, int64_t count, double condition)
{
    wide a = wide_zeros(type, rows, cols, count);
    int64_t n = smaller(rows, cols);
    for (int64_t m = 0; m < count; m++)
        for (int64_t i = 0; i < n; i++)
            *at(a, i, i, m) = pow(condition, -(double)i / (double)larger(n - 1, 1));
    return a;
}

wide conditioned_matrix(int type, int64_t rows, int64_t cols, int64_t count, double condition)
{
    wide a = graded_diagonal(type, cols, rows, count, condition);
    rotate_columns(a);
    a = wide_flipped(a, CROUT_TRANSPOSE);
    rotate_columns(a);
    return wide_as_type(a, type);
}

/* Rounds the lower triangle to the type, and mirrors it. */
static wide made_hermitian(wide a, int type)
{
    a = wide_as_type(a, type);
    FOR_EACH_ENTRY (a, i, j, m)
        if (i <= j)
            *at(a, i, j, m) = i == j ? creal(*at(a, i, j, m)) : conj(*at(a, j, i, m));
    return a;
}

wide definite_matrix(int type, int64_t n, int64_t count)
{
    wide a = uniform_matrix(type, n, n, count);
    for (int64_t m = 0; m < count; m++)
        for (int64_t i = 0; i < n; i++)
            *at(a, i, i, m) += 1 + 2 * sqrt((double)n);
    return made_hermitian(a, type);
}

wide conditioned_definite_matrix(int type, int64_t n, int64_t count, double condition)
{
    wide root = graded_diagonal(is_complex(type) ? CROUT_C128 : CROUT_F64, n, n, count, sqrt(condition));
    rotate_columns(root);
    return made_hermitian(wide_residual(1, wide_adjoint(root), root, 0, root, wide_zeros(type, n, n, 1)), type);
}

wide noisy_vandermonde(int type, int64_t n, int64_t count)
{
    wide a = wide_zeros(type, n, n, count);
    double noise = 100 * unit_roundoff(type);
    for (int64_t m = 0; m < count; m++)
        for (int64_t i = 0; i < n; i++) {
            double point = draw_uniform(), power = 1;
            for (int64_t j = 0; j < n; j++) {
                *at(a, i, j, m) = rounded_to(type, power + noise * draw_number(type));
                power *= point;
            }
        }
    return a;
}

wide with_graded_cols(wide a, int spread)
{
    wide made = wide_copy(a);
    double factor = 1;
    FOR_EACH_ENTRY (made, i, j, m) {
        if (i == 0)
            factor = ldexp(1, (int)draw_between(-spread, spread));
        *at(made, i, j, m) *= factor;
    }
    return wide_as_type(made, a.type);
}

wide with_graded_rows(wide a, int spread)
{
    return wide_flipped(with_graded_cols(wide_flipped(a, CROUT_TRANSPOSE), spread), CROUT_TRANSPOSE);
}

double smallest_normal_of(int type)
{
    return is_single(type) ? FLT_MIN : DBL_MIN;
}

int64_t family_zero_pivot(family_kind kind, int64_t rows, int64_t cols)
{
    switch (kind) {
    case FAMILY_FIRST_COLUMN_ZERO: return 0;
    case FAMILY_LAST_COLUMN_ZERO: return smaller(rows, cols) - 1;
    case FAMILY_LAST_HALF_ZERO: return smaller(rows, cols) / 2;
    default: return -1;
    }
}

static double family_condition(family_kind kind, int type)
{
    double worst = 0.05 / unit_roundoff(type);
    return kind == FAMILY_NEARLY_SINGULAR ? worst : kind == FAMILY_ILL_CONDITIONED ? sqrt(worst) : 2;
}

/* Gives a dense matrix its kind's scale, or its zero columns. */
static wide finished_for_family(family_kind kind, wide a)
{
    double tiny = 0.25 * smallest_normal_of(a.type) / unit_roundoff(a.type);
    int64_t zero = family_zero_pivot(kind, a.rows, a.cols);
    if (kind == FAMILY_NEAR_UNDERFLOW || kind == FAMILY_NEAR_OVERFLOW)
        return wide_scaled(a, kind == FAMILY_NEAR_UNDERFLOW ? tiny : 1 / tiny);
    FOR_EACH_ENTRY (a, i, j, m)
        if (j == zero || (j > zero && kind == FAMILY_LAST_HALF_ZERO))
            *at(a, i, j, m) = 0;
    return a;
}

wide family_matrix(family_kind kind, int type, int64_t rows, int64_t cols, int64_t count)
{
    if (kind == FAMILY_DIAGONAL)
        return wide_as_type(graded_diagonal(type, rows, cols, count, 2), type);
    if (kind == FAMILY_UPPER || kind == FAMILY_LOWER) {
        wide square = tame_triangles(type, larger(rows, cols), count);
        return wide_triangle(wide_block(square, 0, 0, rows, cols), kind == FAMILY_UPPER ? CROUT_UPPER : CROUT_LOWER);
    }
    return finished_for_family(kind, conditioned_matrix(type, rows, cols, count, family_condition(kind, type)));
}

wide definite_family_matrix(family_kind kind, int type, int64_t n, int64_t count)
{
    if (kind == FAMILY_DIAGONAL)
        return family_matrix(kind, type, n, n, count);
    wide a = finished_for_family(kind, conditioned_definite_matrix(type, n, count, family_condition(kind, type)));
    return family_zero_pivot(kind, n, n) < 0 ? a : finished_for_family(kind, wide_adjoint(a));
}

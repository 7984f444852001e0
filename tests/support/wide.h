/* Matrices as the tests think of them: complex doubles, which hold the entries of any type exactly. */
#ifndef CROUT_TESTS_WIDE_H
#define CROUT_TESTS_WIDE_H

#include "base/view.h"

#include <complex.h>

typedef double complex wide_number;

/* Column-major and packed, in the case's memory. A count of 1 stands for every member. */
typedef struct wide {
    int type;
    int64_t rows, cols, count;
    wide_number *entries;
} wide;

static inline wide_number *at(wide a, int64_t row, int64_t col, int64_t member)
{
    return a.entries + row + a.rows * (col + (a.count == 1 ? 0 : a.cols * member));
}

static inline int64_t entry_count(wide a)
{
    return a.rows * a.cols * a.count;
}

static inline wide_number complex_of(double re, double im)
{
    union {
        double parts[2];
        wide_number whole;
    } made = {{re, im}};
    return made.whole;
}

#define FOR_EACH_ENTRY(a, i, j, m)                                                                                     \
    for (int64_t m = 0; (m) < (a).count; (m)++)                                                                        \
        for (int64_t j = 0; (j) < (a).cols; (j)++)                                                                     \
            for (int64_t i = 0; (i) < (a).rows; (i)++)

/* The nearest value that the type holds. */
static inline wide_number rounded_to(int type, wide_number z)
{
    double re = creal(z), im = is_complex(type) ? cimag(z) : 0;
    if (!is_single(type))
        return complex_of(re, im);
    /* GCC 12's vectoriser drops a pair of conversions to float and back. */
    volatile float narrow_re = (float)re, narrow_im = (float)im;
    return complex_of(narrow_re, narrow_im);
}

double modulus_of(wide_number z);
bool is_finite_number(wide_number z);
scalar scalar_of(wide_number z);

/* These two share a's entries. */
wide wide_member(wide a, int64_t member);
wide wide_as_type(wide a, int type); /* and rounds them */

wide wide_zeros(int type, int64_t rows, int64_t cols, int64_t count);
wide wide_filled(int type, int64_t rows, int64_t cols, int64_t count, wide_number value);
wide wide_identity(int type, int64_t n);
wide wide_from_rows(int type, int64_t rows, int64_t cols, const double *values);
wide wide_block(wide a, int64_t row, int64_t col, int64_t rows, int64_t cols);
wide wide_copy(wide a);
wide wide_scaled(wide a, wide_number factor);
wide wide_moduli(wide a);
/* `flags`: CROUT_TRANSPOSE, CROUT_CONJUGATE, both or neither. */
wide wide_flipped(wide a, unsigned flags);

static inline wide wide_adjoint(wide a)
{
    return wide_flipped(a, CROUT_TRANSPOSE | CROUT_CONJUGATE);
}

/* The triangle that CROUT_LOWER or CROUT_UPPER and CROUT_UNIT name, as the matrix that it stands for. */
wide wide_triangle(wide a, unsigned flags);
/* `a` with NaN wherever that triangle must not be read. */
wide wide_triangle_in_nan(wide a, unsigned flags);

double wide_column_norm(wide a, int64_t col, int64_t member);
double wide_norm(wide a, int64_t member); /* the 1-norm; NaN if an entry is */
bool wide_is_all_nan(wide a);
/* NaN equals NaN, and 0 equals -0. */
bool expect_equal(wide got, wide wanted, const char *what);
bool expect_same_bits(wide got, wide wanted, const char *what);

#endif

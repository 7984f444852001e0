/* One entry and its arithmetic, and a matrix of them. */
#pragma once

#define INLINE static inline __attribute__((always_inline, unused))

#if REAL_BYTES == 4
typedef float real;
#define REAL_TYPE CROUT_F32
#define REAL_MAX FLT_MAX
#define REAL_MIN FLT_MIN
#define REAL_EPSILON FLT_EPSILON
#define OF_REAL(function) function##f
#else
typedef double real;
#define REAL_TYPE CROUT_F64
#define REAL_MAX DBL_MAX
#define REAL_MIN DBL_MIN
#define REAL_EPSILON DBL_EPSILON
#define OF_REAL(function) function
#endif

/* A complex divisor below TINY is scaled up by LIFT, which takes it out of the subnormal range. */
#define TINY (REAL_MIN / REAL_EPSILON)
#define LIFT (1 / (REAL_EPSILON * REAL_EPSILON))

INLINE real absolute(real x)
{
    return OF_REAL(fabs)(x);
}

/* sum + a b, rounded once where the instruction set can. */
INLINE real real_plus_product(real sum, real a, real b)
{
#if VECTOR_BYTES > 16 || defined(__FP_FAST_FMA)
    return OF_REAL(fma)(a, b, sum);
#else
    return sum + a * b;
#endif
}

/* An entry may alias a vector, whose lanes it picks out. */
typedef struct __attribute__((may_alias)) entry {
    real part[PARTS];
} entry;

INLINE entry make_entry(real re, real im)
{
    entry made;
    made.part[PARTS - 1] = im;
    made.part[0] = re;
    return made;
}

INLINE entry entry_of(scalar s)
{
    return make_entry((real)s.re, (real)s.im);
}

INLINE real real_part(entry x)
{
    return x.part[0];
}

INLINE real imaginary_part(entry x)
{
    return PARTS == 2 ? x.part[PARTS - 1] : 0;
}

INLINE bool is_zero(entry x)
{
    return real_part(x) == 0 && imaginary_part(x) == 0;
}

INLINE entry conjugate_if(bool wanted, entry x)
{
    return make_entry(real_part(x), wanted ? -imaginary_part(x) : imaginary_part(x));
}

INLINE entry negative(entry x)
{
    return make_entry(-real_part(x), -imaginary_part(x));
}

INLINE entry plus(entry a, entry b)
{
    return make_entry(real_part(a) + real_part(b), imaginary_part(a) + imaginary_part(b));
}

/* |re| + |im|, by which pivots are chosen. */
INLINE real size_of(entry x)
{
    return PARTS == 2 ? absolute(real_part(x)) + absolute(imaginary_part(x)) : absolute(real_part(x));
}

INLINE entry plus_product(entry sum, entry a, entry b)
{
    real re = real_plus_product(real_part(sum), real_part(a), real_part(b));
    if (PARTS == 1)
        return make_entry(re, 0);
    real im = real_plus_product(imaginary_part(sum), imaginary_part(a), real_part(b));
    return make_entry(real_plus_product(re, -imaginary_part(a), imaginary_part(b)),
                      real_plus_product(im, real_part(a), imaginary_part(b)));
}

INLINE entry minus_product(entry sum, entry a, entry b)
{
    return plus_product(sum, a, negative(b));
}

/* A real factor scales the parts apart, so that an infinite part doesn't turn the other into NaN. */
INLINE entry scaled(entry factor, entry x)
{
    entry product = make_entry(real_part(x) * real_part(factor), imaginary_part(x) * real_part(factor));
    if (imaginary_part(factor) == 0)
        return product;
    return make_entry(real_plus_product(real_part(product), -imaginary_part(x), imaginary_part(factor)),
                      real_plus_product(imaginary_part(product), real_part(x), imaginary_part(factor)));
}

/* a / b by Smith's method, after scaling both so that no step overflows or loses bits to underflow. */
INLINE entry quotient(entry a, entry b)
{
    if (PARTS == 1)
        return make_entry(real_part(a) / real_part(b), 0);
    if (absolute(imaginary_part(b)) > absolute(real_part(b))) {
        a = make_entry(imaginary_part(a), -real_part(a));
        b = make_entry(imaginary_part(b), -real_part(b));
    }
    real ratio = imaginary_part(b) / real_part(b);
    real scale = absolute(real_part(b)) < TINY ? LIFT : size_of(a) > REAL_MAX || size_of(b) > REAL_MAX ? 0.5F : 1;
    real re = real_part(a) * scale, im = imaginary_part(a) * scale;
    real divisor = real_plus_product(real_part(b) * scale, imaginary_part(b) * scale, ratio);
    return make_entry(real_plus_product(re, im, ratio) / divisor, real_plus_product(im, -re, ratio) / divisor);
}

INLINE void exchange(entry *a, entry *b)
{
    entry kept = *a;
    *a = *b;
    *b = kept;
}

/* A long loop over rows or columns asks should_stop_after each time that it has done this many. */
enum { LINES_BETWEEN_STOPS = 1024 };

/* A member of a view, small enough to live in registers. */
typedef struct matrix {
    entry *data;
    int64_t rows, cols, down, across;
    bool conjugated;
} matrix;

INLINE matrix matrix_of(view a, int64_t member)
{
    bool conjugate = PARTS == 2 && (a.flags & CROUT_VIEW_CONJUGATED) != 0;
    return (matrix){(entry *)a.data + member * a.batch_stride, a.rows, a.cols, a.row_stride, a.col_stride, conjugate};
}

INLINE entry *at(matrix a, int64_t row, int64_t col)
{
    return a.data + row * a.down + col * a.across;
}

INLINE entry value_at(matrix a, int64_t row, int64_t col)
{
    return conjugate_if(a.conjugated, *at(a, row, col));
}

INLINE matrix submatrix(matrix a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    return (matrix){at(a, row, col), rows, cols, a.down, a.across, a.conjugated};
}

INLINE matrix flipped(matrix a)
{
    return (matrix){a.data, a.cols, a.rows, a.across, a.down, a.conjugated};
}

INLINE matrix upside_down(matrix a)
{
    return (matrix){at(a, a.rows - 1, 0), a.rows, a.cols, -a.down, a.across, a.conjugated};
}

INLINE matrix reversed_matrix(matrix a)
{
    return (matrix){at(a, a.rows - 1, a.cols - 1), a.rows, a.cols, -a.down, -a.across, a.conjugated};
}

/* The real operations in m n k multiply-adds, for should_stop_after. */
INLINE int64_t operations_in(int64_t m, int64_t n, int64_t k)
{
    return m * n * k * (PARTS == 2 ? 8 : 2);
}

INLINE bool is_counted(matrix a)
{
    return larger(a.rows, a.cols) > MAX_UNCOUNTED_EDGE;
}

INLINE bool lies_along_rows(matrix a)
{
    return a.cols > 1 && (a.rows == 1 || distance(a.across) < distance(a.down));
}

#include "support/wide.h"
#include "support/case.h"
#include "support/ratios.h"

#include <math.h>
#include <string.h>

double modulus_of(wide_number z)
{
    if (cimag(z) == 0)
        return fabs(creal(z));
    double square = creal(z) * creal(z) + cimag(z) * cimag(z);
    return isnormal(square) || isnan(square) ? sqrt(square) : cabs(z);
}

bool is_finite_number(wide_number z)
{
    return isfinite(creal(z)) && isfinite(cimag(z));
}

scalar scalar_of(wide_number z)
{
    return (scalar){creal(z), cimag(z)};
}

wide wide_member(wide a, int64_t member)
{
    return (wide){a.type, a.rows, a.cols, 1, at(a, 0, 0, member)};
}

wide wide_as_type(wide a, int type)
{
    a.type = type;
    for (int64_t e = 0; e < entry_count(a); e++)
        a.entries[e] = rounded_to(type, a.entries[e]);
    return a;
}

wide wide_zeros(int type, int64_t rows, int64_t cols, int64_t count)
{
    return (wide){type, rows, cols, count, case_memory((size_t)(rows * cols * count) * sizeof(wide_number))};
}

wide wide_filled(int type, int64_t rows, int64_t cols, int64_t count, wide_number value)
{
    wide made = wide_zeros(type, rows, cols, count);
    for (int64_t e = 0; e < entry_count(made); e++)
        made.entries[e] = rounded_to(type, value);
    return made;
}

wide wide_identity(int type, int64_t n)
{
    wide made = wide_zeros(type, n, n, 1);
    for (int64_t i = 0; i < n; i++)
        *at(made, i, i, 0) = 1;
    return made;
}

wide wide_from_rows(int type, int64_t rows, int64_t cols, const double *values)
{
    wide made = wide_zeros(type, rows, cols, 1);
    FOR_EACH_ENTRY (made, i, j, m)
        *at(made, i, j, m) = rounded_to(type, values[i * cols + j]);
    return made;
}

wide wide_block(wide a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    wide made = wide_zeros(a.type, rows, cols, a.count);
    FOR_EACH_ENTRY (made, i, j, m)
        *at(made, i, j, m) = *at(a, row + i, col + j, m);
    return made;
}

wide wide_copy(wide a)
{
    return wide_block(a, 0, 0, a.rows, a.cols);
}

wide wide_scaled(wide a, wide_number factor)
{
    wide made = wide_zeros(a.type, a.rows, a.cols, a.count);
    for (int64_t e = 0; e < entry_count(a); e++)
        made.entries[e] = rounded_to(a.type, factor * a.entries[e]);
    return made;
}

wide wide_moduli(wide a)
{
    wide made = wide_zeros(CROUT_F64, a.rows, a.cols, a.count);
    for (int64_t e = 0; e < entry_count(a); e++)
        made.entries[e] = modulus_of(a.entries[e]);
    return made;
}

wide wide_flipped(wide a, unsigned flags)
{
    bool swapped = flags & CROUT_TRANSPOSE;
    wide made = wide_zeros(a.type, swapped ? a.cols : a.rows, swapped ? a.rows : a.cols, a.count);
    FOR_EACH_ENTRY (made, i, j, m) {
        wide_number z = swapped ? *at(a, j, i, m) : *at(a, i, j, m);
        *at(made, i, j, m) = (flags & CROUT_CONJUGATE) && is_complex(a.type) ? conj(z) : z;
    }
    return made;
}

static wide triangle_amid(wide a, unsigned flags, wide_number outside, wide_number unit)
{
    wide made = wide_zeros(a.type, a.rows, a.cols, a.count);
    FOR_EACH_ENTRY (made, i, j, m) {
        bool inside = flags & CROUT_LOWER ? i >= j : i <= j;
        *at(made, i, j, m) = i == j && (flags & CROUT_UNIT) ? unit : inside ? *at(a, i, j, m) : outside;
    }
    return made;
}

wide wide_triangle(wide a, unsigned flags)
{
    return triangle_amid(a, flags, 0, 1);
}

wide wide_triangle_in_nan(wide a, unsigned flags)
{
    return triangle_amid(a, flags, NAN, NAN);
}

double wide_column_norm(wide a, int64_t col, int64_t member)
{
    double sum = 0;
    for (int64_t i = 0; i < a.rows; i++)
        sum += modulus_of(*at(a, i, col, member));
    return sum;
}

double wide_norm(wide a, int64_t member)
{
    double norm = 0;
    for (int64_t j = 0; j < a.cols; j++)
        norm = worse_of(norm, wide_column_norm(a, j, member));
    return norm;
}

bool wide_is_all_nan(wide a)
{
    for (int64_t e = 0; e < entry_count(a); e++)
        if (!isnan(creal(a.entries[e])))
            return false;
    return true;
}

static bool parts_match(double a, double b, bool bitwise)
{
    return (isnan(a) && isnan(b)) || (a == b && (!bitwise || !signbit(a) == !signbit(b)));
}

static bool expect_match(wide got, wide wanted, bool bitwise, const char *what)
{
    if (!expect(got.rows == wanted.rows && got.cols == wanted.cols, "%s has another shape", what))
        return false;
    FOR_EACH_ENTRY (got, i, j, m) {
        wide_number a = *at(got, i, j, m), b = *at(wanted, i, j, m);
        if (!parts_match(creal(a), creal(b), bitwise) || !parts_match(cimag(a), cimag(b), bitwise))
            return expect(false, "%s(%d, %d) of member %d is %.17g%+.17gj, not %.17g%+.17gj", what, (int)i, (int)j,
                          (int)m, creal(a), cimag(a), creal(b), cimag(b));
    }
    return true;
}

bool expect_equal(wide got, wide wanted, const char *what)
{
    return expect_match(got, wanted, false, what);
}

bool expect_same_bits(wide got, wide wanted, const char *what)
{
    return expect_match(got, wanted, true, what);
}

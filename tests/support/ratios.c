#include "support/ratios.h"
#include "support/case.h"
#include "support/generate.h"
#include "support/reference.h"

static const wide unused = {0};

/* Divides in turn, since the product of the norms may overflow. */
static double ratio_of(double residual, double first_norm, double second_norm, int type)
{
    return residual == 0 ? 0 : residual / first_norm / second_norm / unit_roundoff(type);
}

static wide rows_swapped(wide a, wide pivots)
{
    wide swapped = wide_zeros(a.type, a.rows, a.cols, pivots.count);
    FOR_EACH_ENTRY (swapped, i, j, m)
        *at(swapped, i, j, m) = *at(a, i, j, m);
    for (int64_t m = 0; m < swapped.count; m++)
        for (int64_t j = 0; j < a.cols; j++)
            for (int64_t i = 0; i < pivots.rows; i++) {
                wide_number *other = at(swapped, (int64_t)creal(*at(pivots, i, 0, m)), j, m), kept = *other;
                *other = *at(swapped, i, j, m);
                *at(swapped, i, j, m) = kept;
            }
    return swapped;
}

double factors_ratio(wide a, wide lu, wide pivots)
{
    int64_t depth = smaller(a.rows, a.cols);
    wide lower = wide_triangle(depth == a.cols ? lu : wide_block(lu, 0, 0, a.rows, depth), CROUT_LOWER | CROUT_UNIT);
    wide upper = wide_triangle(depth == a.rows ? lu : wide_block(lu, 0, 0, depth, a.cols), CROUT_UPPER);
    wide residual = wide_residual(1, lower, upper, 0, unused, rows_swapped(a, pivots));
    double worst = 0;
    for (int64_t m = 0; m < lu.count; m++)
        worst = worse_of(worst, ratio_of(wide_norm(residual, m), wide_norm(a, m), (double)a.cols, a.type));
    return worst;
}

static double scaled_solution_ratio(wide a, wide_number alpha, wide b, wide x)
{
    wide residual = wide_residual(1, a, x, -alpha, b, unused);
    double worst = 0;
    for (int64_t m = 0; m < x.count; m++) {
        double norm = wide_norm(a, m);
        for (int64_t j = 0; j < x.cols; j++)
            worst =
                worse_of(worst, ratio_of(wide_column_norm(residual, j, m), norm, wide_column_norm(x, j, m), a.type));
    }
    return worst;
}

double solution_ratio(wide a, wide b, wide x)
{
    return scaled_solution_ratio(a, 1, b, x);
}

double inverse_ratio(wide a, wide x)
{
    wide residual = wide_residual(1, x, a, 0, unused, wide_identity(a.type, a.rows));
    double worst = 0;
    for (int64_t m = 0; m < x.count; m++)
        worst = worse_of(worst,
                         ratio_of(wide_norm(residual, m), wide_norm(a, m) * wide_norm(x, m), (double)a.rows, a.type));
    return worst;
}

bool expect_pivots_in_range(wide pivots, int64_t rows)
{
    FOR_EACH_ENTRY (pivots, i, j, m) {
        int64_t pivot = (int64_t)creal(*at(pivots, i, j, m));
        if (pivot < i || pivot >= rows)
            return expect(false, "pivot %d of member %d is %d", (int)i, (int)m, (int)pivot);
    }
    return true;
}

bool expect_factors(wide a, wide lu, wide pivots)
{
    /* Complex pivots are chosen by |re| + |im|. */
    double largest = 0, allowed = (is_complex(a.type) ? sqrt(2) : 1) * (1 + 8 * unit_roundoff(a.type));
    FOR_EACH_ENTRY (lu, i, j, m)
        if (i > j)
            largest = worse_of(largest, modulus_of(*at(lu, i, j, m)));
    return expect_pivots_in_range(pivots, a.rows) && expect_within(largest, allowed, "the largest multiplier") &&
           expect_within(factors_ratio(a, lu, pivots), RATIO_LIMIT, "|PA - LU| / (n |A| u)");
}

bool expect_cholesky(wide a, wide l)
{
    FOR_EACH_ENTRY (l, i, j, m)
        if (i == j && !(creal(*at(l, i, j, m)) > 0 && cimag(*at(l, i, j, m)) == 0))
            return expect(false, "entry %d of the diagonal of member %d is not positive", (int)i, (int)m);
    wide each_a = wide_zeros(a.type, a.rows, a.cols, l.count);
    FOR_EACH_ENTRY (each_a, i, j, m)
        *at(each_a, i, j, m) = *at(a, i, j, m);
    return expect_equal(l, wide_triangle(l, CROUT_LOWER), "the triangle") &&
           expect_product(1, l, wide_adjoint(l), 0, each_a, each_a);
}

bool expect_qr(wide a, wide q, wide r)
{
    FOR_EACH_ENTRY (r, i, j, m)
        if (i >= j && (i > j ? *at(r, i, j, m) : cimag(*at(r, i, j, m))) != 0)
            return expect(false, "R isn't an upper trapezoid with a real diagonal, at (%d, %d)", (int)i, (int)j);
    wide residual = wide_residual(1, q, r, 0, unused, a);
    wide skew = wide_residual(1, wide_adjoint(q), q, 0, unused, wide_identity(q.type, q.cols));
    double worst = 0, worst_skew = 0;
    for (int64_t m = 0; m < q.count; m++) {
        worst = worse_of(worst, ratio_of(wide_norm(residual, m), wide_norm(a, m), (double)a.rows, a.type));
        worst_skew = worse_of(worst_skew, ratio_of(wide_norm(skew, m), 1, (double)a.rows, a.type));
    }
    return expect_within(worst, RATIO_LIMIT, "|A - QR| / (m |A| u)") &&
           expect_within(worst_skew, RATIO_LIMIT, "|I - Q^H Q| / (m u)");
}

bool expect_hermitian(wide a)
{
    return expect_equal(a, wide_adjoint(a), "the adjoint");
}

bool expect_solution(wide a, wide b, wide x)
{
    double ratio = solution_ratio(a, b, x);
    if (ratio <= RATIO_LIMIT)
        return true;
    double lapack = lapack_solution_ratio(a, b);
    return expect(lapack > RATIO_LIMIT && ratio <= 3 * lapack, "|b - Ax| / (|A| |x| u) is %.4g, and LAPACK's is %.4g",
                  ratio, lapack);
}

bool expect_inverse(wide a, wide x)
{
    return expect_within(inverse_ratio(a, x), RATIO_LIMIT, "|I - XA| / (n |A| |X| u)");
}

bool expect_triangular_solution(unsigned flags, wide_number alpha, wide t, wide b, wide x)
{
    t = wide_triangle(t, flags);
    if (flags & CROUT_RIGHT) {
        t = wide_flipped(t, CROUT_TRANSPOSE);
        b = wide_flipped(b, CROUT_TRANSPOSE);
        x = wide_flipped(x, CROUT_TRANSPOSE);
    }
    return expect_within(scaled_solution_ratio(t, alpha, b, x), RATIO_LIMIT, "|b - Tx| / (|T| |x| u)");
}

static bool is_outside(unsigned flags, int64_t row, int64_t col)
{
    return flags & CROUT_LOWER ? row < col : (flags & CROUT_UPPER) && row > col;
}

bool expect_product(wide_number alpha, wide a, wide b, wide_number beta, wide c, wide result)
{
    return expect_triangle_product(0, alpha, a, b, beta, c, result);
}

bool expect_triangle_product(unsigned flags, wide_number alpha, wide a, wide b, wide_number beta, wide c, wide result)
{
    wide error = wide_residual(alpha, a, b, beta, c, result), sizes = wide_product(wide_moduli(a), wide_moduli(b));
    double allowance = (double)(a.cols + 16) * unit_roundoff(a.type) * (is_complex(a.type) ? 2 : 1);
    /* A term that underflows is off by up to half of the smallest subnormal. */
    double underflow = smallest_normal_of(a.type), alpha_size = modulus_of(alpha), beta_size = modulus_of(beta);
    FOR_EACH_ENTRY (result, i, j, m) {
        if (is_outside(flags, i, j)) {
            wide_number got = *at(result, i, j, m), old = *at(c, i, j, m);
            if (got != old && !(isnan(creal(got)) && isnan(creal(old))))
                return expect(false, "C(%d, %d) of member %d is outside the triangle, but has changed", (int)i, (int)j,
                              (int)m);
            continue;
        }
        double size =
            alpha_size * creal(*at(sizes, i, j, m)) + (beta != 0 ? beta_size * modulus_of(*at(c, i, j, m)) : 0);
        double bound = allowance * (size + 2 * underflow), off = modulus_of(*at(error, i, j, m));
        if (!(off <= bound))
            return expect(false, "C(%d, %d) of member %d is %.9g, off by %.4g times the bound", (int)i, (int)j, (int)m,
                          creal(*at(result, i, j, m)), off / bound);
    }
    return true;
}

/* The numerical promises as figures. Each is that of the worst member, and NaN if any member's is. */
#ifndef CROUT_TESTS_RATIOS_H
#define CROUT_TESTS_RATIOS_H

#include "support/wide.h"

#include <math.h>

enum { RATIO_LIMIT = 30 };

static inline double worse_of(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

/* LAPACK's ratios, in the 1-norm: |PA - LU| / (n |A| u), |b - Ax| / (|A| |x| u) and |I - XA| / (n |A| |X| u). */
double factors_ratio(wide a, wide lu, wide pivots);
double solution_ratio(wide a, wide b, wide x);
double inverse_ratio(wide a, wide x);
/* That of LAPACK's own gesv, or NaN if there is no LAPACK. */
double lapack_solution_ratio(wide a, wide b);

/* Pivots in [i, rows), multipliers no larger than partial pivoting allows, and the ratio. */
bool expect_factors(wide a, wide lu, wide pivots);
bool expect_pivots_in_range(wide pivots, int64_t rows);
/* A lower triangle with a positive diagonal, for which L L^H is within the product's bound of A. */
bool expect_cholesky(wide a, wide l);
/* An upper trapezoid R, and LAPACK's ratios |A - QR| / (m |A| u) and |I - Q^H Q| / (m u). */
bool expect_qr(wide a, wide q, wide r);
bool expect_hermitian(wide a);
/* Under the limit or, where LAPACK itself is over it, within 3 times LAPACK's ratio. */
bool expect_solution(wide a, wide b, wide x);
bool expect_inverse(wide a, wide x);
/* T X = alpha B or X T = alpha B, with T the triangle of `t` that `flags` name. */
bool expect_triangular_solution(unsigned flags, wide_number alpha, wide t, wide b, wide x);
/* Each entry of `result` is within (k + 16) u (|alpha| |A| |B| + |beta| |C|) of alpha A B + beta C, twice that if
 * complex, barring underflow. */
bool expect_product(wide_number alpha, wide a, wide b, wide_number beta, wide c, wide result);
/* The same in the triangle that CROUT_LOWER or CROUT_UPPER names. Outside it, `result` has the bits of `c`. */
bool expect_triangle_product(unsigned flags, wide_number alpha, wide a, wide b, wide_number beta, wide c, wide result);

#endif

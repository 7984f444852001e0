/* Householder QR on one thread, of a matrix with contiguous columns. Narrow leaves go column by column. Products then
 * apply a leaf's reflectors to the rest of its panel, and the panel's to the rest of the matrix. */
#pragma once

#include "cpu/typed/product.h"

enum { QR_LEAF = 8 };

/* The sum of conj(v) x. */
static entry dot_columns(const entry *v, const entry *x, int64_t length)
{
    enum { CHAINS = 4 / PARTS };
    vector sums[CHAINS][PARTS] = {{{0}}};
    for (int64_t first = 0; first < length; first += (int64_t)CHAINS * VECTOR_ENTRIES) {
        UNROLLED
        for (int chain = 0; chain < CHAINS; chain++) {
            int64_t i = first + (int64_t)chain * VECTOR_ENTRIES;
            if (i >= length)
                continue;
            vector of_v = load_first(v + i, (length - i) * PARTS), of_x = load_first(x + i, (length - i) * PARTS);
            sums[chain][0] = multiply_add(sums[chain][0], of_v, of_x);
            if (PARTS == 2)
                sums[chain][PARTS - 1] = multiply_add(sums[chain][PARTS - 1], times_i(of_v), of_x);
        }
    }
    UNROLLED
    for (int chain = 1; chain < CHAINS * PARTS; chain++)
        sums[0][chain % PARTS] += chain < PARTS ? splat(0) : sums[chain / PARTS][chain % PARTS];
    return make_entry(sum_of_lanes(sums[0][0]), sum_of_lanes(sums[0][PARTS - 1]));
}

/* x = keep x + factor v, where `keep` is 0 or 1. */
INLINE void combine_two_columns(entry *x, bool keep, const entry *v, entry factor, int64_t length)
{
    for (int64_t i = 0; i < length; i += VECTOR_ENTRIES) {
        int64_t count = (length - i) * PARTS;
        store_first(x + i, count,
                    plus_multiple(keep ? load_first(x + i, count) : splat(0), load_first(v + i, count), factor));
    }
}

INLINE real squared(entry x)
{
    return real_part(x) * real_part(x) + imaginary_part(x) * imaginary_part(x);
}

/* Brings the largest part near 1 by a power of two, which is returned. */
static real normalise_entries(entry *x, int64_t length)
{
    real largest = 0;
    for (int64_t i = 0; i < length * PARTS; i++)
        largest = OF_REAL(fmax)(largest, absolute(x[i / PARTS].part[i % PARTS]));
    if (largest == 0 || largest > REAL_MAX)
        return 1;
    real scale = OF_REAL(ldexp)(1, -OF_REAL(ilogb)(OF_REAL(fmax)(largest, REAL_MIN)));
    for (int64_t i = 0; i < length * PARTS; i++)
        x[i / PARTS].part[i % PARTS] *= scale;
    return scale;
}

/* As LAPACK's larfg: leaves beta in x[0] and the Householder vector below it, and returns tau. */
static entry make_reflector(entry *x, int64_t length)
{
    real tail = real_part(dot_columns(x + 1, x + 1, length - 1)), total = tail + squared(x[0]), scale = 1;
    if (!(total > TINY * LIFT && total < REAL_MAX / LIFT)) {
        scale = normalise_entries(x, length);
        tail = real_part(dot_columns(x + 1, x + 1, length - 1));
    }
    entry alpha = x[0];
    if (tail == 0 && imaginary_part(alpha) == 0) {
        x[0] = make_entry(real_part(alpha) / scale, 0);
        memset(x + 1, 0, (size_t)(length - 1) * sizeof *x);
        return make_entry(0, 0);
    }
    real beta = -OF_REAL(copysign)(OF_REAL(sqrt)(tail + squared(alpha)), real_part(alpha));
    entry gap = make_entry(real_part(alpha) - beta, imaginary_part(alpha));
    combine_two_columns(x + 1, false, x + 1, quotient(make_entry(1, 0), gap), length - 1);
    x[0] = make_entry(beta / scale, 0);
    return make_entry(-real_part(gap) / beta, -imaginary_part(gap) / beta);
}

/* Factors `steps` columns, and applies each reflector to all the later ones. */
static void factor_qr_leaf(matrix a, entry *tau, int64_t steps)
{
    for (int64_t k = 0; k < steps; k++) {
        entry *v = at(a, k, k);
        int64_t below = a.rows - k - 1;
        tau[k] = make_reflector(v, below + 1);
        for (int64_t j = k + 1; j < a.cols; j++) {
            entry *x = at(a, k, j);
            entry step = minus_product(make_entry(0, 0), plus(x[0], dot_columns(v + 1, x + 1, below)),
                                       conjugate_if(true, tau[k]));
            x[0] = plus(x[0], step);
            combine_two_columns(x + 1, true, v + 1, step, below);
        }
    }
}

INLINE matrix adjoint_of(matrix a)
{
    a = flipped(a);
    a.conjugated = PARTS == 2 && !a.conjugated;
    return a;
}

INLINE matrix by_columns(entry *data, int64_t rows, int64_t cols)
{
    return (matrix){data, rows, cols, 1, rows, false};
}

/* Moves the triangle R out of packed columns, which then hold V with its ones and zeros; or moves it back. */
static void exchange_r(matrix v, matrix r, bool moves_out)
{
    for (int64_t j = 0; j < v.cols; j++)
        for (int64_t i = 0; i <= j; i++) {
            if (moves_out)
                *at(r, i, j) = make_entry(i == j, 0);
            exchange(at(v, i, j), at(r, i, j));
        }
}

/* As LAPACK's larft. T first holds V^H V, each column of which is used up as T's own is made. */
static void make_t(matrix t, matrix v, const entry *tau, void *workspace)
{
    multiply_matrices(t, make_entry(1, 0), adjoint_of(v), v, make_entry(0, 0), workspace);
    for (int64_t j = 0; j < t.cols; j++) {
        for (int64_t i = 0; i < j; i++) {
            entry sum = make_entry(0, 0);
            for (int64_t k = i; k < j; k++)
                sum = plus_product(sum, *at(t, i, k), *at(t, k, j));
            *at(t, i, j) = minus_product(make_entry(0, 0), sum, tau[j]);
        }
        for (int64_t i = j; i < t.rows; i++)
            *at(t, i, j) = i == j ? tau[j] : make_entry(0, 0);
    }
}

/* C -= V T^H V^H C, for packed columns of V. */
static void reflect_columns(matrix v, const entry *tau, matrix c, void *workspace)
{
    entry *spare = (entry *)((char *)workspace + WORKSPACE_BYTES);
    int64_t square = v.cols * v.cols, strip = QR_SPARE_BYTES / (int64_t)sizeof(entry) / v.cols / 2 - v.cols;
    matrix r = by_columns(spare, v.cols, v.cols), t = by_columns(spare + square, v.cols, v.cols);
    exchange_r(v, r, true);
    make_t(t, v, tau, workspace);
    for (int64_t first = 0; first < c.cols; first += strip) {
        matrix part = submatrix(c, 0, first, c.rows, smaller(strip, c.cols - first));
        matrix dots = by_columns(spare + 2 * square, v.cols, part.cols);
        matrix steps = by_columns(dots.data + v.cols * strip, v.cols, part.cols);
        multiply_matrices(dots, make_entry(1, 0), adjoint_of(v), part, make_entry(0, 0), workspace);
        multiply_matrices(steps, make_entry(1, 0), adjoint_of(t), dots, make_entry(0, 0), workspace);
        subtract_product(part, v, steps, workspace);
    }
    exchange_r(v, r, false);
}

static void factor_qr_by(int64_t width, matrix a, entry *tau, int64_t steps, void *workspace)
{
    for (int64_t k = 0; k < steps && !should_stop(); k += width) {
        matrix rest = submatrix(a, k, k, a.rows - k, a.cols - k);
        matrix panel = submatrix(rest, 0, 0, rest.rows, smaller(width, steps - k));
        if (width == QR_LEAF && rest.cols <= 2L * QR_LEAF) {
            factor_qr_leaf(rest, tau + k, steps - k);
            return;
        }
        if (width == QR_LEAF)
            factor_qr_leaf(panel, tau + k, panel.cols);
        else
            factor_qr_by(QR_LEAF, panel, tau + k, panel.cols, workspace);
        if (rest.cols > panel.cols)
            reflect_columns(panel, tau + k, submatrix(rest, 0, panel.cols, rest.rows, rest.cols - panel.cols),
                            workspace);
    }
}

static void factor_qr(view a, view tau, view t, void *workspace)
{
    matrix packed = matrix_of(a, 0);
    packed.down = 1;
    factor_qr_by(a.cols > 2L * QR_PANEL ? QR_PANEL : QR_LEAF, packed, tau.data, tau.rows, workspace);
    if (!t.data)
        return;
    matrix r = by_columns((entry *)((char *)workspace + WORKSPACE_BYTES), a.cols, a.cols);
    exchange_r(packed, r, true);
    make_t(matrix_of(t, 0), packed, tau.data, workspace);
    exchange_r(packed, r, false);
}

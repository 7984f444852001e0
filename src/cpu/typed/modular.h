/* Arithmetic modulo a prime on doubles that hold integers, in matrices with contiguous rows. */
#pragma once

#include "cpu/typed/vector.h"

/* Adding and taking away this number rounds to an integer. Every product here is exact, fused or not. */
INLINE vector reduced_vector(vector x, prime_modulus m)
{
    vector rounder = splat(0x1.8p52), quotient = multiply_add(rounder, x, splat(1 / (double)m.prime)) - rounder;
    return multiply_add(x, quotient, splat((double)-m.prime));
}

static void reduce_modulo(view out, view in, prime_modulus m)
{
    for (int64_t i = 0; i < out.rows; i++) {
        double *to = (double *)out.data + i * out.row_stride;
        const double *from = (const double *)in.data + i * in.row_stride;
        int64_t j = 0;
        for (; j + LANES <= out.cols; j += LANES)
            store(to + j, reduced_vector(load(from + j), m));
        if (j < out.cols)
            store_first(to + j, out.cols - j, reduced_vector(load_first(from + j, out.cols - j), m));
    }
}

INLINE double *double_at(matrix a, int64_t row, int64_t col)
{
    return (double *)at(a, row, col);
}

typedef double leaf_row[MODULAR_LEAF];

/* What the first `steps` steps would have made of a row of the panel, given the reduced rows that they have finished.
 */
static void catch_up(double *row, const double *original, leaf_row *finished, int64_t steps, int64_t width)
{
    for (int64_t j = 0; j < MODULAR_LEAF; j++)
        row[j] = j >= steps && j < width ? original[j] : 0;
    for (int64_t i = 0; i < steps; i++)
        for (int64_t j = 0; j < MODULAR_LEAF; j += LANES)
            store(row + j, multiply_add(load(row + j), splat(-original[i]), load(finished[i] + j)));
}

/* Swaps into row k the first later row of the panel that has a pivot for step k. Returns false if there is none. */
static bool swap_in_pivot(matrix a, matrix panel, leaf_row *rows, int64_t k, prime_modulus m)
{
    for (int64_t i = 0; i < k; i++)
        for (int64_t j = 0; j < MODULAR_LEAF; j += LANES)
            store(rows[i] + j, reduced_vector(load(rows[i] + j), m));
    for (int64_t other = k + 1; other < panel.rows; other++) {
        double pivot = *double_at(panel, other, k);
        for (int64_t i = 0; i < k; i++)
            pivot -= *double_at(panel, other, i) * rows[i][k];
        if (reduced((int64_t)pivot, m) == 0)
            continue;
        for (int64_t j = 0, top = a.rows - panel.rows; j < a.cols; j++) {
            double kept = *double_at(a, top + k, j);
            *double_at(a, top + k, j) = *double_at(a, top + other, j);
            *double_at(a, top + other, j) = kept;
        }
        catch_up(rows[k], double_at(panel, k, 0), rows, k, panel.cols);
        if (other < panel.cols)
            catch_up(rows[other], double_at(panel, other, 0), rows, k, panel.cols);
        return true;
    }
    return false;
}

/* A step of Gauss and Jordan's inversion in place. Only the pivot's row and column are reduced. */
static void eliminate_modulo(leaf_row *rows, int64_t width, int64_t k, int32_t pivot, prime_modulus m)
{
    vector scaled[MODULAR_LEAF / LANES], inverse = splat(modular_inverse(pivot, m));
    int32_t factors[MODULAR_LEAF];
    for (int64_t i = 0; i < width; i++) {
        factors[i] = reduced((int64_t)rows[i][k], m);
        rows[i][k] = i == k;
    }
    for (int64_t v = 0; v < MODULAR_LEAF / LANES; v++)
        scaled[v] = reduced_vector(reduced_vector(load(rows[k] + v * LANES), m) * inverse, m);
    for (int64_t i = 0; i < width; i++)
        for (int64_t v = 0; v < MODULAR_LEAF / LANES; v++)
            store(rows[i] + v * LANES,
                  i == k ? scaled[v] : multiply_add(load(rows[i] + v * LANES), splat(-factors[i]), scaled[v]));
}

static int32_t invert_leaf_modulo(view whole, int64_t first, int64_t width, int32_t determinant, prime_modulus m)
{
    matrix a = matrix_of(whole, 0), panel = submatrix(a, first, first, a.rows - first, width);
    _Alignas(VECTOR_BYTES) leaf_row rows[MODULAR_LEAF];
    for (int64_t i = 0; i < width; i++)
        catch_up(rows[i], double_at(panel, i, 0), rows, 0, width);
    for (int64_t k = 0; k < width && determinant != 0; k++) {
        if (reduced((int64_t)rows[k][k], m) == 0)
            determinant = swap_in_pivot(a, panel, rows, k, m) ? -determinant : 0;
        int32_t pivot = reduced((int64_t)rows[k][k], m);
        determinant = modular_product(determinant, pivot, m);
        eliminate_modulo(rows, width, k, pivot, m);
    }
    for (int64_t i = 0; i < width; i++)
        for (int64_t j = 0; j < width; j++)
            *double_at(panel, i, j) = determinant == 0 ? 0 : reduced((int64_t)rows[i][j], m);
    return determinant;
}

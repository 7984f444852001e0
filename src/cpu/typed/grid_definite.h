/* Positive definite matrices, a matrix a lane. They are factored as L D L^H and stored as an LU without row swaps,
 * whose U is D L^H. That needs no square roots, and lets all that follows LU serve them too. */
#pragma once

#include "cpu/typed/grid_algebra.h"

INLINE pack pack_conjugate(pack x)
{
    return make_pack(re(x), -im(x));
}

INLINE pack pack_over(pack x, vector divisor)
{
    return make_pack(re(x) / divisor, PARTS == 2 ? im(x) / divisor : splat(0));
}

/* Makes g Hermitian, from its lower triangle. */
static void mirror_grid(grid g)
{
    for (int64_t j = 0; j < g.cols; j++) {
        *cell(g, j, j) = make_pack(re(*cell(g, j, j)), splat(0));
        for (int64_t i = j + 1; i < g.rows; i++)
            *cell(g, j, i) = pack_conjugate(*cell(g, i, j));
    }
}

/* Reads only the lower triangle. Each pivot is stored as it is, so the first that isn't positive can be found. */
static void factor_definite_grid(const lane_factors *f, upcoming memory[UPCOMING_STREAMS])
{
    grid a = f->lu;
    for (int64_t k = 0; k < a.rows; k++) {
        fetch_some(&memory[0]);
        grid column = subgrid(a, k, k, a.rows - k, 1);
        subtract_column_product(column, subgrid(a, k, 0, column.rows, k), subgrid(a, 0, k, k, 1));
        vector pivot = re(*column.data);
        *column.data = make_pack(pivot, splat(0));
        f->pivots[k] = splat((real)k);
        fetch_some(&memory[1]);
        for (int64_t i = k + 1; i < a.rows; i++) {
            *cell(a, k, i) = pack_conjugate(*cell(a, i, k));
            *cell(a, i, k) = pack_over(*cell(a, i, k), pivot);
        }
    }
}

/* Turns those factors into Cholesky's, with zeros above it. */
static void take_roots(grid a)
{
    for (int64_t k = 0; k < a.rows; k++) {
        vector root = square_root(re(*cell(a, k, k)));
        *cell(a, k, k) = make_pack(root, splat(0));
        for (int64_t i = k + 1; i < a.rows; i++) {
            *cell(a, i, k) = pack_over(pack_conjugate(*cell(a, k, i)), root);
            *cell(a, k, i) = real_pack(0);
        }
    }
}

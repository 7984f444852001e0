/* Kernels that rearrange rows. */
#pragma once

#include "cpu/typed/entrywise.h"

INLINE void exchange_rows(matrix a, int64_t first, int64_t second)
{
    entry *x = at(a, first, 0), *y = at(a, second, 0);
    if (a.across == 1) {
        real *u = (real *)x, *v = (real *)y;
#pragma omp simd
        for (int64_t j = 0; j < a.cols * PARTS; j++) {
            real kept = u[j];
            u[j] = v[j];
            v[j] = kept;
        }
    } else {
        for (int64_t j = 0; j < a.cols; j++)
            exchange(x + j * a.across, y + j * a.across);
    }
}

static void swap_matrix_rows(matrix a, const int32_t *pivots, int64_t step, int64_t count, int64_t offset)
{
    /* A few columns at a time stay in the cache for all the swaps, and their misses overlap. */
    int64_t band = distance(a.across) == 1 ? a.cols : 4;
    for (int64_t left = 0; left < a.cols; left += band) {
        matrix columns = submatrix(a, 0, left, a.rows, smaller(band, a.cols - left));
        for (int64_t i = 0; i < count; i++)
            exchange_rows(columns, i, pivots[i * step] - offset);
    }
}

static void swap_rows(view a, view pivots, int64_t offset)
{
    swap_matrix_rows(matrix_of(a, 0), pivots.data, pivots.row_stride, pivots.rows, offset);
}

static void move_rows(view target, view moves, void *spare)
{
    matrix a = matrix_of(target, 0);
    entry *top = spare;
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < moves.rows; i++)
            top[i] = *at(a, *integer_at(moves, i, 0, 0), j);
        for (int64_t i = 0; i < moves.rows; i++) {
            int32_t destination = *integer_at(moves, i, 1, 0);
            if (destination >= moves.rows)
                *at(a, destination, j) = *at(a, i, j);
        }
        for (int64_t i = 0; i < moves.rows; i++)
            *at(a, i, j) = top[i];
    }
}

static void permute_rows(view out, view in, view order, bool backwards)
{
    matrix to = matrix_of(out, 0), from = matrix_of(in, 0);
    int64_t band = runs_along_rows(out) && runs_along_rows(in) ? to.cols : TILE_EDGE / 4;
    for (int64_t left = 0; left < to.cols; left += band) {
        for (int64_t i = 0; i < to.rows; i++) {
            int64_t other = *integer_at(order, i, 0, 0);
            for (int64_t j = left; j < smaller(left + band, to.cols); j++)
                *at(to, backwards ? other : i, j) = value_at(from, backwards ? i : other, j);
        }
    }
}

/* Products of real tiles that are packed once and used many times. One packing serves for both operands of A B^T, since
 * the few columns of B^T that a register tile needs lie side by side in a strip. */
#pragma once

#include "cpu/typed/product.h"

_Static_assert(48 % TILE_ROWS == 0 && TILE_ROWS % TILE_COLS == 0, "strips must fit a tile, and columns a strip");

static void pack_tile(void *packed, view from)
{
    matrix a = matrix_of(from, 0);
    real *to = packed;
    for (int64_t top = 0; top < a.rows; top += TILE_ROWS) {
        for (int64_t k = 0; k < a.cols; k++) {
            UNROLLED
            for (int64_t row = top; row < top + TILE_ROWS; row += LANES, to += LANES)
                store(to, row < a.rows ? load_first(at(a, row, k), a.rows - row) : splat(0));
        }
    }
}

static void subtract_packed(view into, const void *a, const void *b, int64_t depth, bool lower, const void *next_a)
{
    matrix c = matrix_of(into, 0);
    if (should_stop_after(operations_in(c.rows, c.cols, depth) / (lower ? 2 : 1)))
        return;
    tile t = {.strip_step = TILE_ROWS, .alpha = make_entry(-1, 0), .beta = make_entry(1, 0)};
    /* Each register tile fetches an equal share of the next A. */
    int64_t ahead_step = divide_up((int64_t)TILE_ROWS * REAL_BYTES, divide_up(c.cols, TILE_COLS));
    const char *ahead = next_a;
    for (int64_t j = 0; j < c.cols; j += TILE_COLS) {
        int64_t top = j / TILE_ROWS * TILE_ROWS, cols = smaller(TILE_COLS, c.cols - j);
        t.b = (matrix){(entry *)b + top * depth + (j - top), depth, cols, TILE_ROWS, 1, false};
        for (int64_t i = lower ? top : 0; i < c.rows; i += TILE_ROWS, ahead += ahead_step * depth) {
            t.strip = (const real *)a + i * depth;
            t.c = submatrix(c, i, j, smaller(TILE_ROWS, c.rows - i), cols);
            if (t.c.rows == TILE_ROWS)
                multiply_vectors(&t, TILE_VECTORS, ahead, ahead_step);
            else
                multiply_tile(&t);
        }
    }
}

/* L X = B on one thread. Halving turns nearly all of the work into products; the leaves divide by the diagonal, since
 * the reciprocal of a subnormal overflows. */
#pragma once

#include "cpu/typed/lanes.h"
#include "cpu/typed/product.h"

enum { LEAF_ROWS = 8 };

/* Solves a leaf with a column of B in each lane. */
static void substitute_leaf(matrix l, bool unit, matrix b)
{
    for (int64_t j = 0; j < b.cols; j += LANES) {
        if (j > 0 && j % LINES_BETWEEN_STOPS == 0 &&
            should_stop_after(operations_in(b.rows, b.rows, LINES_BETWEEN_STOPS) / 2))
            return;
        pack x[LEAF_ROWS];
        grid column = {x, b.rows, 1, 1, LEAF_ROWS};
        group columns = {submatrix(b, 0, j, b.rows, 1), b.across, smaller(LANES, b.cols - j)};
        bool direct = PARTS == 1 && b.across == 1;
        if (!direct)
            load_grid(column, columns);
        UNROLLED
        for (int i = 0; i < LEAF_ROWS; i++) {
            if (i >= b.rows)
                break;
            pack sum = direct ? make_pack(load_first(at(b, i, j), columns.count), splat(0)) : x[i];
            UNROLLED
            for (int k = 0; k < i; k++)
                sum = pack_minus_product(sum, x[k], pack_of(value_at(l, i, k)));
            x[i] = unit ? sum : pack_quotient(sum, pack_of(value_at(l, i, i)));
        }
        for (int i = 0; direct && i < b.rows; i++)
            store_first(at(b, i, j), columns.count, re(x[i]));
        if (!direct)
            store_grid(columns, column);
    }
}

/* By columns of L, whose updates don't wait for one another. */
static void substitute_column(matrix l, bool unit, matrix b)
{
    for (int64_t k = 0; k < b.rows; k++) {
        entry known = unit ? *at(b, k, 0) : quotient(*at(b, k, 0), value_at(l, k, k));
        *at(b, k, 0) = known;
        for (int64_t i = k + 1; i < b.rows; i++)
            *at(b, i, 0) = minus_product(*at(b, i, 0), known, value_at(l, i, k));
    }
}

/* About half of `size`, in whole leaves. */
INLINE int64_t first_half(int64_t size)
{
    return round_up(size / 2, LEAF_ROWS);
}

static void solve_lower(matrix l, bool unit, matrix b, void *workspace)
{
    if (b.cols == 1 && l.rows <= 2L * LEAF_ROWS) {
        substitute_column(l, unit, b);
        return;
    }
    if (l.rows <= LEAF_ROWS) {
        substitute_leaf(l, unit, b);
        return;
    }
    if (l.rows > 8L * LEAF_ROWS && should_stop_after(0))
        return;
    int64_t top = first_half(l.rows), bottom = l.rows - top;
    matrix first = submatrix(b, 0, 0, top, b.cols), second = submatrix(b, top, 0, bottom, b.cols);

    solve_lower(submatrix(l, 0, 0, top, top), unit, first, workspace);
    subtract_product(second, submatrix(l, top, 0, bottom, top), first, workspace);
    solve_lower(submatrix(l, top, top, bottom, bottom), unit, second, workspace);
}

static void substitute(view lower, bool unit, view b, void *workspace)
{
    solve_lower(matrix_of(lower, 0), unit, matrix_of(b, 0), workspace);
}

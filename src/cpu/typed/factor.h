/* LU with partial pivoting on one thread, of a matrix with contiguous columns. It halves the columns down to a narrow
 * leaf, in which a column is brought up to date and searched for its pivot in one pass. */
#pragma once

#include "cpu/typed/factor_short.h"
#include "cpu/typed/rows.h"
#include "cpu/typed/substitute.h"

enum { NARROW_LEAF = 8, WIDE_LEAF = 16, SHORT_COLUMN = 128 };

/* Subtracts the earlier columns' share from column k, from row k down. Returns the largest size there, or NaN. */
INLINE real update_column(matrix a, int64_t k)
{
    entry *column = at(a, 0, k), factors[WIDE_LEAF];
    for (int64_t i = 0; i < k; i++) {
        entry sum = column[i];
        for (int64_t j = 0; j < i; j++)
            sum = plus_product(sum, *at(a, i, j), factors[j]);
        column[i] = sum;
        factors[i] = negative(sum);
    }
    vector largest = splat(0);
    mask nans = no_lanes();
    for (int64_t i = k; i < a.rows; i += VECTOR_ENTRIES) {
        int64_t count = (a.rows - i) * PARTS;
        vector sum = load_first(column + i, count);
        for (int64_t j = 0; j < k; j++)
            sum = plus_multiple(sum, load_first(at(a, 0, j) + i, count), factors[j]);
        store_first(column + i, count, sum);
        /* Lanes past the end hold no entries, and an infinite factor turns their zeros into NaN. */
        vector sizes = count < LANES ? choose(first_lanes(count), sizes_of(sum), splat(0)) : sizes_of(sum);
        largest = maximum(largest, sizes);
        nans |= is_nan(sizes);
    }
    return any(nans) ? NAN : maximum_of_lanes(largest);
}

INLINE int64_t find_size(const entry *column, int64_t length, real size)
{
    for (int64_t i = 0; i < length; i += VECTOR_ENTRIES) {
        vector sizes = sizes_of(load_first(column + i, (length - i) * PARTS));
        unsigned hits = mask_bits(equal(sizes, splat(size)) | is_nan(sizes));
        if (hits)
            return i + __builtin_ctz(hits) / PARTS;
    }
    return 0;
}

/* A reciprocal stands in only where division would be slow, and the pivot is far from both ends of the range. */
INLINE void divide_column(entry *column, int64_t length, entry pivot)
{
    if (is_moderate(pivot) && length > SHORT_COLUMN) {
        entry reciprocal = quotient(make_entry(1, 0), pivot);
        for (int64_t i = 0, left = length * PARTS; left > 0; i += VECTOR_ENTRIES, left -= LANES)
            store_first(column + i, left, plus_multiple(splat(0), load_first(column + i, left), reciprocal));
    } else {
        for (int64_t i = 0, left = length * PARTS; left > 0; i += VECTOR_ENTRIES, left -= LANES)
            store_first(column + i, left, divide_by_pivot(load_first(column + i, left), pivot));
    }
}

static void factor_leaf(matrix a, int32_t *pivots, int64_t step, int64_t offset)
{
    a.down = 1;
    for (int64_t k = 0; k < a.cols; k++) {
        if (a.rows > LINES_BETWEEN_STOPS && should_stop_after(operations_in(a.rows, k + 1, 1))) {
            pivots[k * step] = (int32_t)(k + offset); /* the swaps that follow need rows that exist */
            continue;
        }
        real largest = update_column(a, k);
        int64_t best = k + find_size(at(a, k, k), a.rows - k, largest);
        pivots[k * step] = (int32_t)(best + offset);
        for (int64_t j = 0; j < a.cols; j++)
            exchange(at(a, k, j), at(a, best, j));
        if (largest != 0)
            divide_column(at(a, k + 1, k), a.rows - k - 1, *at(a, k, k));
    }
}

static void factor_matrix(matrix a, int32_t *pivots, int64_t step, int64_t offset, void *workspace)
{
    if (a.rows <= SHORT_ROWS && a.cols <= SHORT_COLS) {
        factor_short(a, pivots, step, offset, workspace);
        return;
    }
    if (a.cols <= a.rows && a.cols <= (a.rows <= SHORT_COLUMN ? WIDE_LEAF : NARROW_LEAF)) {
        factor_leaf(a, pivots, step, offset);
        return;
    }
    int64_t done = a.cols > a.rows ? a.rows : first_half(a.cols), below = a.rows - done, rest = a.cols - done;
    matrix right = submatrix(a, 0, done, a.rows, rest), top_right = submatrix(a, 0, done, done, rest);

    factor_matrix(submatrix(a, 0, 0, a.rows, done), pivots, step, offset, workspace);
    swap_matrix_rows(right, pivots, step, done, offset);
    solve_lower(submatrix(a, 0, 0, done, done), true, top_right, workspace);
    if (below == 0)
        return;
    matrix bottom_left = submatrix(a, done, 0, below, done), bottom_right = submatrix(a, done, done, below, rest);
    subtract_product(bottom_right, bottom_left, top_right, workspace);
    factor_matrix(bottom_right, pivots + done * step, step, offset + done, workspace);
    swap_matrix_rows(bottom_left, pivots + done * step, step, rest, offset + done);
}

static void factor(view a, view pivots, int64_t offset, void *workspace)
{
    factor_matrix(matrix_of(a, 0), pivots.data, pivots.row_stride, offset, workspace);
}

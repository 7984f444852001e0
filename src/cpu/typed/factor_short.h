/* LU of a matrix whose columns fit a few registers. The time of such a matrix is the chain from one pivot to the next,
 * so nothing in it waits for a swap: rows stay where they are, finished ones are masked, and all move once, at the end.
 */
#pragma once

#include "cpu/typed/vector.h"

/* A column's lanes fit a 64-bit mask. */
enum { SHORT_VECTORS = LANES == 16 ? 4 : 8, SHORT_ROWS = SHORT_VECTORS * VECTOR_ENTRIES, SHORT_COLS = 48 };

INLINE bool is_moderate(entry pivot)
{
    return size_of(pivot) >= TINY && size_of(pivot) <= 1 / TINY;
}

static vector divide_one_by_one(vector x, entry pivot)
{
    entry entries[VECTOR_ENTRIES];
    store(entries, x);
    for (int i = 0; i < VECTOR_ENTRIES; i++)
        entries[i] = quotient(entries[i], pivot);
    return load(entries);
}

/* Divides entries that are no larger than the pivot, so that Smith's method needs no scaling. */
INLINE vector divide_by_pivot(vector x, entry pivot)
{
    real re = real_part(pivot), im = imaginary_part(pivot);
    if (PARTS == 1)
        return x / splat(re);
    if (!is_moderate(pivot))
        return divide_one_by_one(x, pivot);
    bool turn = absolute(im) > absolute(re);
    real large = turn ? im : re, small = turn ? -re : im, ratio = small / large;
    x = turn ? -times_i(x) : x;
    return multiply_add(x, times_i(x), splat(-ratio)) / splat(real_plus_product(large, small, ratio));
}

/* Where the rows would be by now, had they been swapped. */
typedef struct row_order {
    uint8_t row_at[SHORT_ROWS], place_of[SHORT_ROWS];
} row_order;

/* Returns the pivot's row. NaN counts as infinite. Of equal candidates the first in place wins, as in LAPACK. */
INLINE int find_short_pivot(const vector *column, const mask *live, int vectors, const row_order *order)
{
    vector sizes[SHORT_VECTORS], largest = splat(0);
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vector size = sizes_of(column[v]);
        sizes[v] = choose(live[v], choose(is_nan(size), splat(INFINITY), size), splat(-1));
        largest = v == 0 ? sizes[v] : maximum(largest, sizes[v]);
    }
    largest = splat(maximum_of_lanes(largest));
    uint64_t hits = 0;
    UNROLLED
    for (int v = 0; v < vectors; v++)
        hits |= (uint64_t)mask_bits(equal(sizes[v], largest)) << v * LANES;
    hits &= PARTS == 2 ? 0x5555555555555555U : ~(uint64_t)0;

    int best = __builtin_ctzll(hits) / PARTS;
    while (hits &= hits - 1) {
        int row = __builtin_ctzll(hits) / PARTS;
        best = order->place_of[row] < order->place_of[best] ? row : best;
    }
    return best;
}

/* Makes `column` the multipliers of pivot row `best`, and updates the `later` columns that follow it. */
INLINE void eliminate_short(vector *column, int64_t later, int best, const mask *live, int vectors)
{
    entry pivot = ((entry *)column)[best];
    pivot = is_zero(pivot) ? make_entry(1, 0) : pivot;
    vector negated[SHORT_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vector multipliers = divide_by_pivot(choose(live[v], column[v], splat(0)), pivot);
        negated[v] = -multipliers;
        column[v] = choose(live[v], multipliers, column[v]);
    }
    for (column += vectors; later > 0; later--, column += vectors) {
        entry above = ((entry *)column)[best];
        UNROLLED
        for (int v = 0; v < vectors; v++)
            column[v] = plus_multiple(column[v], negated[v], above);
    }
}

INLINE void factor_in_vectors(matrix a, int32_t *pivots, int64_t step, int64_t offset, vector *columns, int vectors)
{
    row_order order;
    mask live[SHORT_VECTORS];
    vector row_numbers[SHORT_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        row_numbers[v] = (vector){EACH_LANE(ENTRY_NUMBER, PARTS)} + (real)(v * VECTOR_ENTRIES);
        live[v] = less(row_numbers[v], splat((real)a.rows));
    }
    for (int i = 0; i < a.rows; i++)
        order.row_at[i] = order.place_of[i] = (uint8_t)i;
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t v = 0, i = 0; v < vectors; v++, i += VECTOR_ENTRIES)
            columns[j * vectors + v] = i < a.rows ? load_first(at(a, 0, j) + i, (a.rows - i) * PARTS) : splat(0);
    }

    for (int64_t k = 0; k < smaller(a.rows, a.cols); k++) {
        int best = find_short_pivot(columns + k * vectors, live, vectors, &order);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            live[v] &= ~equal(row_numbers[v], splat((real)best));
        eliminate_short(columns + k * vectors, a.cols - k - 1, best, live, vectors);

        uint8_t place = order.place_of[best], displaced = order.row_at[k];
        pivots[k * step] = (int32_t)(place + offset);
        order.row_at[place] = displaced;
        order.place_of[displaced] = place;
        order.row_at[k] = (uint8_t)best;
    }

    for (int64_t i = 0; i < a.rows; i++) {
        const entry *from = (entry *)columns + order.row_at[i];
        for (int64_t j = 0; j < a.cols; j++)
            a.data[i + j * a.across] = from[j * vectors * VECTOR_ENTRIES];
    }
}

static void factor_short(matrix a, int32_t *pivots, int64_t step, int64_t offset, void *workspace)
{
    int64_t vectors = divide_up(a.rows, VECTOR_ENTRIES);
    if (vectors == 1)
        factor_in_vectors(a, pivots, step, offset, workspace, 1);
    else if (vectors == 2)
        factor_in_vectors(a, pivots, step, offset, workspace, 2);
    else if (vectors <= SHORT_VECTORS / 2)
        factor_in_vectors(a, pivots, step, offset, workspace, SHORT_VECTORS / 2);
    else
        factor_in_vectors(a, pivots, step, offset, workspace, SHORT_VECTORS);
}

/* A matrix times one column, which is bound by memory: the matrix is read once, in its own direction. */
#pragma once

#include "cpu/typed/vector.h"

enum { STREAMS = 4, COLUMN_STREAMS = 8 / PARTS, STREAM_REALS = 4096, SUM_DEPTH = 256 };

/* c = alpha sums + beta c. */
static void deliver_sums(matrix c, entry alpha, matrix sums, entry beta)
{
    for (int64_t j = 0; j < c.cols; j++) {
        for (int64_t i = 0; i < c.rows; i++) {
            entry product = scaled(alpha, value_at(sums, i, j));
            *at(c, i, j) = is_zero(beta) ? product : plus(product, scaled(beta, *at(c, i, j)));
        }
    }
}

/* Adds multiples of a's first columns, of which it reads so many `reals` from `row` down. */
INLINE vector plus_columns(vector sum, int count, matrix a, const entry *factors, int64_t row, int64_t reals)
{
    UNROLLED
    for (int j = 0; j < count; j++)
        sum = plus_multiple(sum, load_first(at(a, 0, j) + row, reals), factors[j]);
    return sum;
}

INLINE void add_columns(vector *sums, int count, matrix a, matrix x, int64_t first)
{
    entry factors[COLUMN_STREAMS];
    UNROLLED
    for (int j = 0; j < count; j++)
        factors[j] = value_at(x, first + j, 0);
    a = submatrix(a, 0, first, a.rows, count);
    int64_t i = 0;
    for (; i + VECTOR_ENTRIES <= a.rows; i += VECTOR_ENTRIES, sums++)
        *sums = plus_columns(first == 0 ? splat(0) : *sums, count, a, factors, i, LANES);
    if (i < a.rows)
        *sums = plus_columns(first == 0 ? splat(0) : *sums, count, a, factors, i, (a.rows - i) * PARTS);
}

/* The product for contiguous columns, as a sum of them. A conjugate moves from `a` to x and the sum. */
static void combine_columns(matrix c, entry alpha, matrix a, matrix x, entry beta, vector *sums)
{
    x.conjugated ^= a.conjugated;
    for (int64_t top = 0; top < a.rows; top += STREAM_REALS / PARTS) {
        matrix band = submatrix(a, top, 0, smaller(STREAM_REALS / PARTS, a.rows - top), a.cols);
        if (is_counted(a) && should_stop_after(operations_in(band.rows, a.cols, 1)))
            return;
        int64_t j = 0;
        for (; j + COLUMN_STREAMS <= a.cols; j += COLUMN_STREAMS)
            add_columns(sums, COLUMN_STREAMS, band, x, j);
        for (; j < a.cols; j++)
            add_columns(sums, 1, band, x, j);
        deliver_sums(submatrix(c, top, 0, band.rows, 1), alpha,
                     (matrix){(entry *)sums, band.rows, 1, 1, 0, a.conjugated}, beta);
    }
}

/* The product for contiguous rows, as their dot products with x. Each part of a complex one is a real dot product. */
static void dot_rows(matrix c, entry alpha, matrix a, matrix x, entry beta, vector *workspace)
{
    vector(*weights)[STREAM_REALS / LANES] = (void *)workspace;
    for (int part = 0; part < PARTS; part++) {
        weights[part][(a.cols - 1) / VECTOR_ENTRIES] = splat(0);
        for (int64_t k = 0; k < a.cols; k++) {
            entry value = value_at(x, k, 0);
            value = part ? make_entry(imaginary_part(value), real_part(value)) : conjugate_if(true, value);
            ((entry *)weights[part])[k] = conjugate_if(a.conjugated, value);
        }
    }
    for (int64_t top = 0; top < a.rows; top += STREAMS) {
        if (top % LINES_BETWEEN_STOPS == 0 && is_counted(a) &&
            should_stop_after(operations_in(smaller(LINES_BETWEEN_STOPS, a.rows - top), a.cols, 1)))
            return;
        vector sums[STREAMS][PARTS] = {0};
        for (int64_t k = 0; k < a.cols; k += VECTOR_ENTRIES) {
            UNROLLED
            for (int i = 0; i < STREAMS; i++) {
                vector row = load_first(at(a, smaller(top + i, a.rows - 1), 0) + k, (a.cols - k) * PARTS);
                UNROLLED
                for (int part = 0; part < PARTS; part++)
                    sums[i][part] = multiply_add(sums[i][part], row, weights[part][k / VECTOR_ENTRIES]);
            }
        }
        entry totals[STREAMS];
        UNROLLED
        for (int i = 0; i < STREAMS; i++)
            totals[i] = make_entry(sum_of_lanes(sums[i][0]), sum_of_lanes(sums[i][PARTS - 1]));
        int64_t rows = smaller(STREAMS, a.rows - top);
        deliver_sums(submatrix(c, top, 0, rows, 1), alpha, (matrix){totals, rows, 1, 1, 0, false}, beta);
    }
}

/* Returns false, having done nothing, if `a` is contiguous in neither direction. */
static bool multiply_column(matrix c, entry alpha, matrix a, matrix x, entry beta, void *workspace)
{
    bool by_rows = a.across == 1 && (a.down != 1 || a.rows == 1);
    if (!by_rows && a.down != 1)
        return false;
    int64_t step = by_rows ? STREAM_REALS / PARTS : SUM_DEPTH;
    for (int64_t k = 0; k < a.cols && (k == 0 || !should_stop_after(0)); k += step, beta = make_entry(1, 0)) {
        int64_t depth = smaller(step, a.cols - k);
        (by_rows ? dot_rows : combine_columns)(c, alpha, submatrix(a, 0, k, a.rows, depth),
                                               submatrix(x, k, 0, depth, 1), beta, workspace);
    }
    return true;
}

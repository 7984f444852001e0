/* Kernels that visit each entry once. Where operands run in different directions, they go tile by tile. */
#pragma once

#include "cpu/typed/square.h"

enum { TILE_EDGE = 16 };

static void fill_matrix(matrix to, entry filler)
{
    for (int64_t j = 0; j < to.cols; j++) {
        for (int64_t i = 0; i < to.rows; i++)
            memcpy(at(to, i, j), &filler, sizeof filler);
    }
}

static void fill(view out, scalar value)
{
    entry filler = entry_of(value);
    if (out.type == CROUT_I32) {
        int32_t integer = (int32_t)value.re;
        memcpy(&filler, &integer, sizeof integer);
    }
    for (int64_t member = 0; member < out.count; member++)
        fill_matrix(matrix_of(out, member), filler);
}

static void copy_matrix(matrix to, matrix from)
{
    if (lies_along_rows(to)) {
        to = flipped(to);
        from = flipped(from);
    }
    if (to.down == 1 && from.down == 1 && !from.conjugated) {
        bool packed = to.across == to.rows && from.across == to.rows;
        for (int64_t j = 0; j < (packed ? 1 : to.cols); j++)
            memmove(at(to, 0, j), at(from, 0, j), (size_t)(to.rows * (packed ? to.cols : 1)) * sizeof(entry));
        return;
    }
    if (to.down == 1 && from.across == 1 && !from.conjugated && to.rows * to.cols > LANES) {
        for (int64_t top = 0; top < to.rows; top += TILE_EDGE) {
            for (int64_t left = 0; left < to.cols; left += VECTOR_ENTRIES) {
                for (int64_t i = top; i < smaller(top + TILE_EDGE, to.rows); i += VECTOR_ENTRIES) {
                    vector columns[VECTOR_ENTRIES];
                    load_square(columns, from, i, left);
                    store_square(to, i, left, columns);
                }
            }
        }
        return;
    }
    int64_t band = distance(from.down) > distance(from.across) ? TILE_EDGE : to.rows;
    for (int64_t top = 0; top < to.rows; top += band) {
        for (int64_t j = 0; j < to.cols; j++) {
            for (int64_t i = top; i < smaller(top + band, to.rows); i++)
                *at(to, i, j) = value_at(from, i, j);
        }
    }
}

static void copy(view out, view in)
{
    for (int64_t member = 0; member < out.count; member++)
        copy_matrix(matrix_of(out, member), matrix_of(in, member));
}

static void copy_lower(view out, view in, upper_part upper)
{
    matrix to = matrix_of(out, 0), from = matrix_of(in, 0);
    for (int64_t j = 0; j < to.cols; j++) {
        entry on_diagonal = value_at(from, j, j);
        *at(to, j, j) = upper == UPPER_MIRRORED ? make_entry(real_part(on_diagonal), 0) : on_diagonal;
        for (int64_t i = j + 1; i < to.rows; i++) {
            entry x = *at(to, i, j) = value_at(from, i, j);
            *at(to, j, i) = upper == UPPER_MIRRORED ? conjugate_if(true, x) : make_entry(0, 0);
        }
    }
}

/* The sum of columns that are contiguous and not conjugated, with real factors. `b` may be NULL. */
static void add_reals(real *out, real alpha, const real *a, real beta, const real *b, int64_t length)
{
    if (!b) {
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            out[i] = alpha * a[i];
    } else {
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            out[i] = alpha * a[i] + beta * b[i];
    }
}

static void add_matrices(matrix out, entry alpha, matrix a, entry beta, matrix b)
{
    bool both = !is_zero(beta);
    if (out.down == 1 && a.down == 1 && b.down == 1 && !a.conjugated && !b.conjugated && imaginary_part(alpha) == 0 &&
        imaginary_part(beta) == 0) {
        for (int64_t j = 0; j < out.cols; j++)
            add_reals((real *)at(out, 0, j), real_part(alpha), (real *)at(a, 0, j), real_part(beta),
                      both ? (real *)at(b, 0, j) : NULL, out.rows * PARTS);
        return;
    }
    bool crossed = distance(a.down) > distance(a.across) || distance(b.down) > distance(b.across);
    int64_t band = crossed ? TILE_EDGE : out.rows;
    for (int64_t top = 0; top < out.rows; top += band) {
        for (int64_t j = 0; j < out.cols; j++) {
            for (int64_t i = top; i < smaller(top + band, out.rows); i++) {
                entry first = scaled(alpha, value_at(a, i, j));
                *at(out, i, j) = both ? plus(first, scaled(beta, value_at(b, i, j))) : first;
            }
        }
    }
}

static void add(view out, scalar alpha, view a, scalar beta, view b)
{
    for (int64_t member = 0; member < out.count; member++)
        add_matrices(matrix_of(out, member), entry_of(alpha), matrix_of(a, member), entry_of(beta),
                     matrix_of(b, member));
}

/* Zero times a real is NaN unless the real is finite, and or-ing more bits into a NaN leaves a NaN. */
static bool reals_are_finite(const real *x, int64_t length, int64_t step)
{
    integers seen = {0};
    for (int64_t i = 0; i < length; i += step == 1 ? LANES : 1)
        seen |= (integers)((step == 1 ? load_first(x + i, length - i) : splat(x[i * step])) * 0);
    return !any(is_nan((vector)seen));
}

static bool is_finite(matrix a)
{
    a = lies_along_rows(a) ? flipped(a) : a;
    a = a.down < 0 ? upside_down(a) : a;
    if (a.across == a.rows * a.down)
        a = submatrix(a, 0, 0, a.rows * a.cols, 1);
    bool finite = true;
    for (int64_t j = 0; j < a.cols && finite; j++) {
        const real *column = (real *)at(a, 0, j);
        finite = a.down == 1 ? reals_are_finite(column, a.rows * PARTS, 1)
                             : reals_are_finite(column, a.rows, a.down * PARTS) &&
                                   (PARTS == 1 || reals_are_finite(column + 1, a.rows, a.down * PARTS));
    }
    return finite;
}

static bool all_finite(view a)
{
    return is_finite(matrix_of(a, 0));
}

static void exchange_transposed(view first, view second)
{
    matrix a = matrix_of(first, 0), b = matrix_of(second, 0);
    for (int64_t top = 0; top < a.rows; top += TILE_EDGE / 2) {
        for (int64_t j = 0; j < a.cols; j++) {
            int64_t end = smaller(top + TILE_EDGE / 2, a.data == b.data ? j : a.rows);
            for (int64_t i = top; i < end; i++)
                exchange(at(a, i, j), at(b, j, i));
        }
    }
}

INLINE int32_t first_zero_pivot(matrix a)
{
    for (int64_t i = 0; i < smaller(a.rows, a.cols); i++) {
        if (is_zero(*at(a, i, i)))
            return finding_at(FINDING_ZERO_PIVOT, i);
    }
    return FOUND_NOTHING;
}

static int32_t first_zero(view a)
{
    return first_zero_pivot(matrix_of(a, 0));
}

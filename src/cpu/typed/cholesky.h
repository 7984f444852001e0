/* Cholesky's factorisation on one thread, of a square with contiguous columns. It halves the columns down to a narrow
 * leaf, in which a column is brought up to date and divided in one pass. */
#pragma once

#include "cpu/typed/substitute.h"

static void factor_definite_leaf(matrix a)
{
    a.down = 1;
    for (int64_t k = 0; k < a.cols; k++) {
        entry *column = at(a, 0, k), factors[LEAF_ROWS], pivot = column[k];
        for (int64_t j = 0; j < k; j++) {
            factors[j] = negative(conjugate_if(true, *at(a, k, j)));
            pivot = plus_product(pivot, *at(a, k, j), factors[j]);
        }
        real square = real_part(pivot), root = square > 0 && square <= REAL_MAX ? OF_REAL(sqrt)(square) : NAN;
        column[k] = make_entry(square <= 0 ? square : root, 0);
        for (int64_t i = k + 1; i < a.rows; i += VECTOR_ENTRIES) {
            int64_t count = (a.rows - i) * PARTS;
            vector sum = load_first(column + i, count);
            for (int64_t j = 0; j < k; j++)
                sum = plus_multiple(sum, load_first(at(a, i, j), count), factors[j]);
            store_first(column + i, count, sum / root);
        }
    }
}

static void factor_definite_columns(matrix a, void *workspace)
{
    if (a.cols <= LEAF_ROWS) {
        factor_definite_leaf(a);
        return;
    }
    int64_t done = first_half(a.cols), below = a.rows - done, rest = a.cols - done;
    matrix right = submatrix(a, done, done, below, rest), adjoint_rows = flipped(submatrix(a, done, 0, rest, done));
    adjoint_rows.conjugated = PARTS == 2;
    factor_definite_columns(submatrix(a, 0, 0, a.rows, done), workspace);
    subtract_product(right, submatrix(a, done, 0, below, done), adjoint_rows, workspace);
    factor_definite_columns(right, workspace);
}

static void factor_definite(view a, void *workspace)
{
    factor_definite_columns(matrix_of(a, 0), workspace);
}

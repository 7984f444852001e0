/* Reading a matrix against its direction, a square of registers at a time. */
#pragma once

#include "cpu/typed/vector.h"

/* Loads the columns of the square at (top, left), not conjugated, with zeros past the matrix's edges. */
static void load_square(vector columns[VECTOR_ENTRIES], matrix a, int64_t top, int64_t left)
{
    int64_t rows = smaller(VECTOR_ENTRIES, a.rows - top), cols = smaller(VECTOR_ENTRIES, a.cols - left);
    if (a.across == 1) {
        vector square[VECTOR_ENTRIES];
        UNROLLED
        for (int i = 0; i < VECTOR_ENTRIES; i++)
            square[i] = i < rows ? load_first(at(a, top + i, left), cols * PARTS) : splat(0);
        transpose_square(square, VECTOR_ENTRIES);
        UNROLLED
        for (int j = 0; j < VECTOR_ENTRIES; j++)
            columns[j] = square[j];
        return;
    }
    memset(columns, 0, VECTOR_ENTRIES * sizeof(vector));
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < cols; j++)
            memcpy((entry *)&columns[j] + i, at(a, top + i, left + j), sizeof(entry));
    }
}

/* Stores such a square into a matrix with contiguous columns. */
INLINE void store_square(matrix a, int64_t top, int64_t left, const vector columns[VECTOR_ENTRIES])
{
    for (int64_t j = 0; j < smaller(VECTOR_ENTRIES, a.cols - left); j++)
        store_first(at(a, top, left + j), (a.rows - top) * PARTS, columns[j]);
}

/* The lines of numbers that programs print above a matrix: its size, and a factor common to its entries. */
#ifndef CROUT_IO_TEXT_PREAMBLE_H
#define CROUT_IO_TEXT_PREAMBLE_H

#include "io/text/sample.h"

typedef struct size_line {
    int64_t line;       /* 0 if there is no size line */
    int64_t rows, cols; /* cols is -1 if the line holds one number */
    bool skipped;       /* the line can't be a row; otherwise it is read as one */
} size_line;

/* Reads "3", "3 4", "3,4" or "3x4". Any other line gives zeros. */
size_line parse_size_line(const line_shape *shape);
/* Whether the size allows rows of this length. A lone n stands for n x n, or n x (n + 1) with a right-hand side. */
bool size_allows_cols(size_line size, int64_t cols);
/* Once the table is read, refuses it if a skipped size was wrong, and notes a first row that may be the size. */
bool check_size_line(reading *job, size_line size, int64_t rows, int64_t cols);

/* Reads the "1.0e+03 *" that MATLAB displays above a matrix, and gives the power of ten. */
bool parse_scale_line(const line_shape *shape, int *tens);

#endif

/* The condition number in the 1-norm, a matrix a lane. */
#pragma once

#include "cpu/typed/lane_refinement.h"
#include "cpu/typed/lane_scaling.h"

/* The norm of g times `factor`, which keeps the squares of moduli in range. */
static vector one_norm(grid g, vector factor)
{
    vector largest = splat(0);
    for (int64_t j = 0; j < g.cols; j++) {
        vector sum = splat(0);
        for (int64_t i = 0; i < g.rows; i++) {
            pack x = PARTS == 2 ? pack_times(*cell(g, i, j), factor) : *cell(g, i, j);
            sum += PARTS == 2 ? square_root(multiply_add(re(x) * re(x), im(x), im(x))) : magnitude(re(x));
        }
        largest = worse_of(largest, sum);
    }
    return PARTS == 2 ? largest : largest * factor;
}

/* An upper bound on the 1-norm of the inverse, from one transposed solve in which every term adds up. */
static vector bound_inverse_norm(grid lu, vector *sums)
{
    vector largest = splat(0);
    for (int64_t j = 0; j < lu.cols; j++) {
        vector sum = splat(1);
        for (int64_t i = 0; i < j; i++)
            sum = multiply_add(sum, pack_size(*cell(lu, i, j)), sums[i]);
        sums[j] = sum * (1 / larger_parts(*cell(lu, j, j)));
    }
    for (int64_t j = lu.cols - 1; j >= 0; j--) {
        vector sum = sums[j];
        for (int64_t i = lu.rows - 1; i > j; i--)
            sum = multiply_add(sum, pack_size(*cell(lu, i, j)), sums[i]);
        sums[j] = sum;
        largest = worse_of(largest, sum);
    }
    return largest;
}

/* At these sizes the whole inverse costs little more than an estimate of its norm would. It goes into `inverse`, and
 * `spare` has room for a column. */
static vector exact_condition(grid lu, vector norm, grid inverse, pack *spare)
{
    for (int64_t i = 0; i < lu.rows; i++)
        spare[i] = *cell(lu, i, i);
    invert_factors(lu, inverse);
    for (int64_t i = 0; i < lu.rows; i++)
        *cell(lu, i, i) = spare[i];
    return one_norm(inverse, norm);
}

/* The lanes that pass is_clear by a factor of 2, which rounding can't undo. */
INLINE mask are_clear(vector condition)
{
    return less(condition, splat(0.5F / (CLEAR_RCOND_ROUNDOFFS * ROUNDOFF)));
}

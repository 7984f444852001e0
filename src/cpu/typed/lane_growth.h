/* Pivot growth, and the residuals that checking/device/rules.h asks for where there is some, a matrix a lane. */
#pragma once

#include "cpu/typed/lane_refinement.h"

static vector largest_of_upper(grid lu)
{
    vector largest = splat(0);
    for (int64_t j = 0; j < lu.cols; j++) {
        for (int64_t i = 0; i <= j; i++)
            largest = maximum(largest, pack_size(*cell(lu, i, j)));
    }
    return largest;
}

static vector largest_in_column(grid column)
{
    vector largest = splat(0);
    for (int64_t i = 0; i < column.rows; i++)
        largest = worse_of(largest, pack_size(*cell(column, i, 0)));
    return largest;
}

static void fill_with_probe(grid column)
{
    for (int64_t i = 0; i < column.rows; i++)
        *cell(column, i, 0) = real_pack(probe_entry(i));
}

/* max |P A - L U|, with the terms in the order that checking/device/growth.h explains. It permutes `a`. */
static vector lu_residual(const lane_factors *f, grid a)
{
    vector largest = splat(0);
    permute_grid(f, a, false);
    for (int64_t j = 0; j < a.cols; j++) {
        for (int64_t i = 0; i < a.rows; i++) {
            pack negated = i <= j ? pack_times(*cell(f->lu, i, j), splat(-1)) : real_pack(0), wanted = *cell(a, i, j);
            for (int64_t k = smaller(i - 1, j); k >= 0; k--)
                negated = pack_minus_product(negated, *cell(f->lu, i, k), *cell(f->lu, k, j));
            largest = worse_of(largest, pack_size(make_pack(re(wanted) + re(negated), im(wanted) + im(negated))));
        }
    }
    return largest;
}

/* max |v - X A v|, where v is the probe. `spare` has room for two columns. */
static vector inverse_residual(grid a, grid x, pack *spare)
{
    grid v = {spare, a.rows, 1, 1, a.rows}, product = {spare + a.rows, a.rows, 1, 1, a.rows};
    fill_with_probe(v);
    fill_grid(product, make_entry(0, 0));
    subtract_column_product(product, a, v);
    for (int64_t i = 0; i < a.rows; i++)
        *cell(product, i, 0) = pack_times(*cell(product, i, 0), splat(-1));
    subtract_column_product(v, x, product);
    return largest_in_column(v);
}

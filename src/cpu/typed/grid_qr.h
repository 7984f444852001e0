/* Householder QR and products with Q, with a matrix in each lane. */
#pragma once

#include "cpu/typed/grid_definite.h"

/* x -= tau v v^H x for each column x, where v's first entry counts as 1. */
static void reflect_grid(grid v, pack tau, grid c)
{
    for (int64_t j = 0; j < c.cols; j++) {
        pack *head = cell(c, 0, j), minus_dot = pack_times(*head, splat(-1));
        for (int64_t i = 1; i < c.rows; i++)
            minus_dot = pack_minus_product(minus_dot, pack_conjugate(*cell(v, i, 0)), *cell(c, i, j));
        pack step = pack_minus_product(real_pack(0), minus_dot, tau);
        *head = make_pack(re(*head) - re(step), im(*head) - im(step));
        for (int64_t i = 1; i < c.rows; i++)
            *cell(c, i, j) = pack_minus_product(*cell(c, i, j), *cell(v, i, 0), step);
    }
}

INLINE vector plus_squared(vector sum, pack x)
{
    return multiply_add(PARTS == 2 ? multiply_add(sum, im(x), im(x)) : sum, re(x), re(x));
}

/* As LAPACK's larfg. The column is always divided by the power of two below its largest part, so no lane branches. */
static pack make_grid_reflector(grid x)
{
    vector largest = splat(REAL_MIN), tail = splat(0);
    for (int64_t i = 0; i < x.rows; i++)
        largest = maximum(largest, maximum(magnitude(re(*cell(x, i, 0))), magnitude(im(*cell(x, i, 0)))));
    vector power = (vector)((integers)largest & (integers)splat(INFINITY)), scale = 1 / power;
    for (int64_t i = 1; i < x.rows; i++)
        tail = plus_squared(tail, pack_times(*cell(x, i, 0), scale));
    pack alpha = pack_times(*x.data, scale);
    mask is_done = equal(tail, splat(0)) & equal(im(alpha), splat(0));
    vector norm = square_root(plus_squared(tail, alpha));
    vector beta = (vector)((integers)norm | (~(integers)re(alpha) & (integers)splat(-0.0F)));
    pack gap = make_pack(re(alpha) - beta, im(alpha));
    pack factor = choose_pack(is_done, real_pack(0), pack_quotient(real_pack(1), gap));
    for (int64_t i = 1; i < x.rows; i++)
        *cell(x, i, 0) = pack_product(pack_times(*cell(x, i, 0), scale), factor);
    *x.data = make_pack(choose(is_done, re(*x.data), beta * power), splat(0));
    return choose_pack(is_done, real_pack(0), pack_over(gap, -beta));
}

static void factor_qr_grid(grid a, grid tau)
{
    for (int64_t k = 0; k < tau.rows; k++) {
        grid v = subgrid(a, k, k, a.rows - k, 1);
        *cell(tau, k, 0) = make_grid_reflector(v);
        reflect_grid(v, pack_conjugate(*cell(tau, k, 0)), subgrid(a, k, k + 1, v.rows, a.cols - k - 1));
    }
}

static void apply_q_grid(grid packed, grid tau, bool by_adjoint, grid c)
{
    for (int64_t step = 0; step < tau.rows; step++) {
        int64_t k = by_adjoint ? step : tau.rows - 1 - step;
        reflect_grid(subgrid(packed, k, k, c.rows - k, 1),
                     by_adjoint ? pack_conjugate(*cell(tau, k, 0)) : *cell(tau, k, 0),
                     subgrid(c, k, 0, c.rows - k, c.cols));
    }
}

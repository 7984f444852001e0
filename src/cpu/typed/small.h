/* The operations on small batches. A group is loaded, worked on in the cache and stored, so memory is read once. */
#pragma once

#include "cpu/typed/grid_qr.h"
#include "cpu/typed/small_checked.h"
#include "cpu/typed/small_factored.h"

static void multiply_group(small_group *g)
{
    const small_job *job = g->job;
    entry alpha = entry_of(job->alpha), beta = entry_of(job->beta);
    grid a = loaded_grid(g, job->a), b = loaded_grid(g, job->b), c = grid_like(g, job->out);
    grid old = is_zero(beta) ? c : loaded_grid(g, job->out);
    fetch_next_group(g, job->a);
    fill_grid(c, make_entry(0, 0));
    fetch_next_group(g, job->b);
    subtract_grid_product(c, a, b);
    fetch_next_group(g, job->out);
    for (int64_t j = 0; j < c.cols; j++) {
        for (int64_t i = 0; i < c.rows; i++) {
            pack kept = is_zero(beta) ? real_pack(0) : pack_scaled(beta, *cell(old, i, j));
            pack negated = pack_scaled(alpha, *cell(c, i, j));
            *cell(c, i, j) = make_pack(re(kept) - re(negated), im(kept) - im(negated));
        }
    }
    store_grid(members_in(g, job->out), c);
}

static void trsm_group(small_group *g)
{
    const small_job *job = g->job;
    grid l = loaded_triangle(g), x = loaded_grid(g, job->b);
    for (int64_t j = 0; !scalar_equals(job->alpha, 1) && j < x.cols; j++) {
        for (int64_t i = 0; i < x.rows; i++)
            *cell(x, i, j) = pack_scaled(entry_of(job->alpha), *cell(x, i, j));
    }
    substitute_grid(l, job->unit ? UNIT_DIAGONAL : PLAIN_DIAGONAL, x);
    deliver_result(g, x);
    report_group(g);
}

static void qr_group(small_group *g)
{
    const small_job *job = g->job;
    grid a = loaded_grid(g, job->a), tau = grid_like(g, job->tau);
    fetch_next_group(g, job->a);
    factor_qr_grid(a, tau);
    g->bad_input = not_finite(a);
    store_grid(members_in(g, job->out), a);
    store_grid(members_in(g, job->tau), tau);
    report_group(g);
}

static void apply_q_group(small_group *g)
{
    const small_job *job = g->job;
    grid packed = loaded_grid(g, job->a), tau = loaded_grid(g, job->tau);
    grid x = job->b->data ? loaded_grid(g, job->b) : grid_like(g, job->out);
    for (int64_t j = 0; !job->b->data && j < x.cols; j++) {
        for (int64_t i = 0; i < x.rows; i++)
            *cell(x, i, j) = real_pack(i == j);
    }
    apply_q_grid(packed, tau, job->by_adjoint, x);
    store_grid(members_in(g, job->out), x);
}

static void deliver_factors(small_group *g, const lane_factors *f)
{
    if (g->job->is_definite) {
        take_roots(f->lu);
        deliver_result(g, f->lu);
        return;
    }
    view pivots = *g->job->pivots;
    store_grid(members_in(g, g->job->out), f->lu);
    for (int slot = 0; slot < g->lanes; slot++) {
        for (int64_t k = 0; k < pivots.rows; k++)
            *integer_at(pivots, k, 0, g->first + slot) = (int32_t)f->pivots[k][slot];
    }
}

static void run_unchecked(small_group *g)
{
    const small_job *job = g->job;
    lane_factors f = factor_group(g, loaded_grid(g, job->a));
    switch (job->operation) {
    case SMALL_MULTIPLY:
    case SMALL_QR:
    case SMALL_APPLY_Q:
    case SMALL_SOLVE_FACTORED:
    case SMALL_TRSM: break; /* these make no LU, and don't come here */
    case SMALL_FACTOR: deliver_factors(g, &f); break;
    case SMALL_DETERMINANT: deliver_determinants(g, &f, splat(0)); break;
    case SMALL_SOLVE: {
        grid x = loaded_grid(g, job->b);
        solve_grid(&f, x);
        deliver_result(g, x);
        break;
    }
    case SMALL_INVERT: deliver_result(g, inverse_of_group(g, &f)); break;
    }
    report_group(g);
}

static void run_in_lanes(const small_job *job, int64_t first, int64_t end, void *workspace)
{
    for (; first < end; first += LANES) {
        small_group g = {job, first, smaller(LANES, end - first), workspace, no_lanes(), no_lanes(), splat(-1)};
        switch (job->operation) {
        case SMALL_MULTIPLY: multiply_group(&g); break;
        case SMALL_TRSM: trsm_group(&g); break;
        case SMALL_SOLVE_FACTORED: solve_factored_group(&g); break;
        case SMALL_QR: qr_group(&g); break;
        case SMALL_APPLY_Q: apply_q_group(&g); break;
        case SMALL_FACTOR:
        case SMALL_SOLVE:
        case SMALL_INVERT:
        case SMALL_DETERMINANT: job->check ? run_checked(&g) : run_unchecked(&g); break;
        }
    }
}

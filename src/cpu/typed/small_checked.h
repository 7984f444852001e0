/* The checked solve, inverse and determinant of a group. The verdicts are those of checking/device/rules.h. */
#pragma once

#include "cpu/typed/lane_condition.h"
#include "cpu/typed/lane_growth.h"
#include "cpu/typed/small_group.h"

typedef struct checked_group {
    small_group *g;
    lane_scaling scaling;
    lane_factors factors;
    grid a;           /* the scaled matrix, which only a solve keeps apart from the factors */
    vector norm;      /* of the scaled matrix */
    vector condition; /* its condition number; if nobody gets a report, perhaps only a bound that shows it is clear */
    bool has_condition;
    vector largest;  /* the largest entry of U */
    vector residual; /* as in `diagnosis` */
    mask grown;
    mask doubtful; /* solutions whose refinement went badly */
    solution_quality qualities[LANES];
} checked_group;

static grid copied_grid(small_group *g, grid from)
{
    grid to = from;
    int64_t packs = (from.rows - 1) * from.down + (from.cols - 1) * from.across + 1;
    to.data = memcpy(take_packs(g, packs), from.data, (size_t)packs * sizeof(pack));
    return to;
}

INLINE bool in_lane(mask which, int slot)
{
    return mask_bits(which) >> slot & 1;
}

INLINE double rcond_in_lane(const checked_group *c, int slot)
{
    return reciprocal_condition(c->condition[slot], 1);
}

INLINE double growth_in_lane(const checked_group *c, int slot)
{
    return in_lane(c->grown, slot) ? pivot_growth(c->largest[slot], c->norm[slot]) : 0;
}

static void find_condition(checked_group *c)
{
    small_group *g = c->g;
    if (c->has_condition)
        return;
    c->has_condition = true;
    pack *spare = take_packs(g, c->a.rows);
    bool needs_exact = g->job->sink->reports;
    if (!needs_exact) {
        c->condition = c->norm * bound_inverse_norm(c->factors.lu, (vector *)spare);
        needs_exact = any(~(are_clear(c->condition) | spoilt_lanes(g)));
    }
    if (needs_exact)
        c->condition = exact_condition(c->factors.lu, c->norm, grid_like(g, g->job->a), spare);
    g->unused = spare;
}

/* Returns whether some lane is to be scaled and factored again. */
static bool reconsider_scaling(checked_group *c, scaling_search *searches, mask *columns_first)
{
    bool changed = false;
    vector orders = splat(ROWS_FIRST);
    find_condition(c);
    for (int slot = 0; slot < c->g->lanes; slot++) {
        int32_t finding = finding_in_lane(c->g, slot);
        changed |= changes_scaling_order(&searches[slot], REAL_TYPE, in_lane(c->scaling.rows_scaled, slot), finding,
                                         spoils_result(finding) ? 0 : rcond_in_lane(c, slot));
        orders[slot] = (real)searches[slot].order;
    }
    *columns_first = equal(orders, splat(COLUMNS_FIRST));
    return changed;
}

static void scale_and_factor(checked_group *c)
{
    small_group *g = c->g, fresh = *g;
    scaling_search searches[LANES];
    mask columns_first = no_lanes();
    for (bool first = true;; first = false) {
        *g = fresh;
        c->a = loaded_grid(g, g->job->a);
        if (g->job->is_definite) {
            mirror_grid(c->a);
            equilibrate_symmetrically(&c->scaling, c->a);
        } else {
            equilibrate_grid(&c->scaling, c->a, columns_first);
        }
        c->norm = one_norm(c->a, splat(1));
        c->factors = factor_group(g, g->job->operation == SMALL_SOLVE ? copied_grid(g, c->a) : c->a);
        c->has_condition = false;
        if (g->job->is_definite || (first && !any(c->scaling.rows_scaled)))
            return;
        if (first)
            memset(searches, 0, sizeof searches);
        if (!reconsider_scaling(c, searches, &columns_first))
            return;
    }
}

/* No result has been stored yet, so A is still there. */
static grid scaled_matrix_again(checked_group *c)
{
    grid a = loaded_grid(c->g, c->g->job->a);
    scale_grid(a, c->scaling.rows, c->scaling.cols);
    return a;
}

static void measure_growth(checked_group *c)
{
    small_group *g = c->g;
    c->grown = no_lanes();
    c->residual = splat(0);
    if (g->job->is_definite || c->a.rows <= MAX_ORDER_WITHOUT_GROWTH)
        return;
    c->largest = choose(g->bad_input, splat(INFINITY), largest_of_upper(c->factors.lu));
    c->grown = less(MAX_HARMLESS_GROWTH * c->norm, c->largest);
    if (!any(c->grown))
        return;
    pack *unused = g->unused;
    c->residual = lu_residual(&c->factors, scaled_matrix_again(c)) / c->norm;
    g->unused = unused;
}

static void solve_for_probe(checked_group *c, pack *spare)
{
    small_group *g = c->g;
    vector needed = splat(0);
    for (int slot = 0; slot < g->lanes; slot++)
        needed[slot] = needs_probe(REAL_TYPE, rcond_in_lane(c, slot), growth_in_lane(c, slot));
    mask going = equal(needed, splat(1)) & ~spoilt_lanes(g);
    grid probe = {take_packs(g, c->a.rows), c->a.rows, 1, 1, c->a.rows};
    fill_with_probe(probe);
    grid x = copied_grid(g, probe);
    solve_grid(&c->factors, x);
    lane_refinement s = refine_column(&c->factors, c->a, probe, x, going, spare);
    for (int slot = 0; slot < g->lanes; slot++) {
        refinement state = refinement_in_lane(&s, slot);
        if (in_lane(going, slot))
            include_probe(&c->qualities[slot], &state, REAL_TYPE);
    }
}

static unscaling unscaling_in_lane(const checked_group *c, grid y, vector lifts, int slot)
{
    if (!in_lane(c->scaling.scaled, slot) && lifts[slot] == 0)
        return no_unscaling();
    int top = NO_EXPONENT;
    double largest_of_y = 0, largest_of_x = 0;
    for (int64_t i = 0; i < y.rows; i++)
        top = (int)larger(top, (int64_t)c->scaling.cols[i][slot]);
    for (int64_t i = 0; i < y.rows; i++) {
        double size = larger_parts(*cell(y, i, 0))[slot];
        largest_of_y = worse(largest_of_y, size);
        largest_of_x = worse(largest_of_x, fast_ldexp(size, (int)c->scaling.cols[i][slot] - top));
    }
    return unscaling_of(REAL_TYPE, largest_of_y, largest_of_x, top - (int)lifts[slot]);
}

static void refine_solution(checked_group *c, grid b, grid x, const vector *lifts)
{
    small_group *g = c->g;
    pack *spare = take_packs(g, 3 * x.rows);
    memset(c->qualities, 0, sizeof c->qualities);
    for (int64_t j = 0; j < x.cols; j++) {
        grid y = subgrid(x, 0, j, x.rows, 1);
        lane_refinement s = refine_column(&c->factors, c->a, subgrid(b, 0, j, b.rows, 1), y, ~spoilt_lanes(g), spare);
        mask doubtful = have_stalled(&s) | ~less(s.normwise * s.normwise, splat(ROUNDOFF / 2)) | c->grown;
        c->doubtful |= doubtful & ~spoilt_lanes(g);
        for (int slot = 0; slot < g->lanes && (g->job->sink->reports || any(doubtful)); slot++) {
            refinement column = refinement_in_lane(&s, slot);
            include_column(&c->qualities[slot], &column, REAL_TYPE, rcond_in_lane(c, slot),
                           unscaling_in_lane(c, y, lifts[j], slot));
        }
    }
    if (any((REAL_BYTES == 4 ? c->grown | ~are_clear(c->condition) : c->grown) & ~spoilt_lanes(g)))
        solve_for_probe(c, spare);
}

static void solve_with_checks(checked_group *c)
{
    small_group *g = c->g;
    find_condition(c);
    grid b = loaded_grid(g, g->job->b);
    vector *lifts = (vector *)take_packs(g, b.cols);
    bool lifted = scale_rhs(&c->scaling, b, lifts);
    grid x = copied_grid(g, b);
    solve_grid(&c->factors, x);
    refine_solution(c, b, x, lifts);

    if (lifted || any(c->scaling.scaled)) {
        for (int64_t j = 0; j < x.cols; j++)
            lifts[j] = -lifts[j];
        scale_grid(x, c->scaling.cols, lifts);
    }
    deliver_result(g, x);
}

static void invert_with_checks(checked_group *c)
{
    small_group *g = c->g;
    grid x = inverse_of_group(g, &c->factors);
    c->condition = one_norm(x, c->norm);
    if (any(c->grown)) {
        grid a = scaled_matrix_again(c);
        vector largest = inverse_residual(a, x, take_packs(g, 2 * x.rows));
        for (int slot = 0; slot < g->lanes; slot++) {
            double residual = relative_inverse_residual(REAL_TYPE, x.rows, largest[slot], rcond_in_lane(c, slot),
                                                        growth_in_lane(c, slot));
            if (!in_lane(spoilt_lanes(g), slot))
                c->residual[slot] = (real)worse(c->residual[slot], residual);
        }
    }
    if (any(c->scaling.scaled))
        scale_grid(x, c->scaling.cols, c->scaling.rows);
    deliver_result(g, x);
}

static void determine_with_checks(checked_group *c)
{
    vector exponents = splat(0);
    for (int64_t i = 0; i < c->factors.lu.rows; i++)
        exponents -= c->scaling.rows[i] + c->scaling.cols[i];
    deliver_determinants(c->g, &c->factors, exponents);
    find_condition(c);
}

static void report_checked(const checked_group *c)
{
    const small_group *g = c->g;
    mask notable = spoilt_lanes(g) | g->bad_result | c->doubtful | c->grown | ~are_clear(c->condition);
    for (int slot = 0; slot < g->lanes && (g->job->sink->reports || any(notable)); slot++) {
        diagnosis d = {.type = REAL_TYPE,
                       .n = c->a.rows,
                       .finding = finding_in_lane(g, slot),
                       .scaled = in_lane(c->scaling.scaled, slot),
                       .rcond = rcond_in_lane(c, slot),
                       .growth = growth_in_lane(c, slot),
                       .residual = c->residual[slot]};
        deliver_report(*g->job->sink, g->first + slot,
                       g->job->operation == SMALL_SOLVE ? solution_report(d, c->qualities[slot]) : condition_report(d));
    }
}

static void run_checked(small_group *g)
{
    small_operation operation = g->job->operation;
    checked_group c;
    c.g = g;
    c.scaling.rows = (vector *)take_packs(g, 2 * g->job->a->rows);
    c.scaling.cols = c.scaling.rows + g->job->a->rows;
    c.doubtful = no_lanes();

    scale_and_factor(&c);
    measure_growth(&c);
    if (operation == SMALL_SOLVE)
        solve_with_checks(&c);
    else if (operation == SMALL_INVERT)
        invert_with_checks(&c);
    else
        determine_with_checks(&c);
    report_checked(&c);
}

/* The checked solve, inverse and determinant of a group. The verdicts are those of checking/device/rules.h. */
#pragma once

#include "cpu/typed/lane_refinement.h"
#include "cpu/typed/lane_scaling.h"
#include "cpu/typed/small_group.h"

typedef struct checked_group {
    small_group *g;
    lane_scaling scaling;
    lane_factors factors;
    vector norm;      /* of the scaled matrix */
    vector condition; /* its condition number; if nobody gets a report, perhaps only a bound that shows it is fine */
    mask doubtful;    /* solutions whose refinement went badly */
    solution_quality qualities[LANES];
} checked_group;

/* Of g times `factor`, which keeps the squares of moduli in range. */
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

static grid copied_grid(small_group *g, grid from)
{
    grid to = from;
    int64_t packs = (from.rows - 1) * from.down + (from.cols - 1) * from.across + 1;
    to.data = memcpy(take_packs(g, packs), from.data, (size_t)packs * sizeof(pack));
    return to;
}

/* At least the 1-norm of the inverse: one transposed solve in which every term adds up. */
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

/* At these sizes the whole inverse costs little more than an estimate of its norm would. */
static void find_condition(checked_group *c)
{
    small_group *g = c->g;
    grid lu = c->factors.lu;
    pack *diagonal_kept = take_packs(g, lu.rows);
    if (!g->job->sink->reports) {
        c->condition = c->norm * bound_inverse_norm(lu, (vector *)diagonal_kept);
        if (!any(~(less(c->condition, splat(0.5F / ROUNDOFF)) | spoilt_lanes(g))))
            return;
    }
    grid inverse = grid_like(g, g->job->a);
    for (int64_t i = 0; i < lu.rows; i++)
        diagonal_kept[i] = *cell(lu, i, i);
    invert_factors(lu, inverse);
    for (int64_t i = 0; i < lu.rows; i++)
        *cell(lu, i, i) = diagonal_kept[i];
    c->condition = one_norm(inverse, c->norm);
}

INLINE double rcond_in_lane(const checked_group *c, int slot)
{
    return reciprocal_condition(c->condition[slot], 1);
}

static void refine_solution(checked_group *c, grid a, grid b, grid x)
{
    small_group *g = c->g;
    pack *spare = take_packs(g, 3 * x.rows);
    for (int64_t j = 0; j < x.cols; j++) {
        lane_refinement s = refine_column(&c->factors, a, subgrid(b, 0, j, b.rows, 1), subgrid(x, 0, j, x.rows, 1),
                                          ~spoilt_lanes(g), spare);
        mask doubtful = have_stalled(&s) | ~less(s.normwise * s.normwise, splat(ROUNDOFF / 2));
        c->doubtful |= doubtful & ~spoilt_lanes(g);
        for (int slot = 0; slot < g->lanes && (g->job->sink->reports || any(doubtful)); slot++) {
            refinement column = refinement_in_lane(&s, slot);
            include_column(&c->qualities[slot], &column, REAL_TYPE, rcond_in_lane(c, slot));
        }
    }
}

static void solve_with_checks(checked_group *c, grid a)
{
    small_group *g = c->g;
    grid b = loaded_grid(g, g->job->b);
    vector *lifts = (vector *)take_packs(g, b.cols);
    bool lifted = scale_rhs(&c->scaling, b, lifts);
    grid x = copied_grid(g, b);
    solve_grid(&c->factors, x);

    /* In single precision, the condition decides the verdict only if refinement goes badly. */
    bool condition_first = REAL_BYTES == 8 || g->job->sink->reports;
    if (condition_first)
        find_condition(c);
    memset(c->qualities, 0, sizeof c->qualities);
    refine_solution(c, a, b, x);
    if (!condition_first && any(c->doubtful))
        find_condition(c);

    if (lifted || any(c->scaling.scaled)) {
        for (int64_t j = 0; j < x.cols; j++)
            lifts[j] = -lifts[j];
        scale_grid(x, c->scaling.cols, lifts);
    }
    deliver_result(g, x);
}

static void invert_with_checks(checked_group *c)
{
    grid x = grid_like(c->g, c->g->job->out);
    invert_grid(&c->factors, x);
    c->condition = one_norm(x, c->norm);
    if (any(c->scaling.scaled))
        scale_grid(x, c->scaling.cols, c->scaling.rows);
    deliver_result(c->g, x);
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
    mask notable = spoilt_lanes(g) | g->bad_result | c->doubtful | ~less(c->condition, splat(0.5F / ROUNDOFF));
    for (int slot = 0; slot < g->lanes && (g->job->sink->reports || any(notable)); slot++) {
        int32_t finding = finding_in_lane(g, slot);
        bool scaled = mask_bits(c->scaling.scaled) >> slot & 1;
        double rcond = rcond_in_lane(c, slot);
        deliver_report(*g->job->sink, g->first + slot,
                       g->job->operation == SMALL_SOLVE
                           ? solution_report(REAL_TYPE, finding, scaled, rcond, c->qualities[slot])
                           : condition_report(REAL_TYPE, finding, scaled, rcond));
    }
}

static void run_checked(small_group *g)
{
    small_operation operation = g->job->operation;
    grid a = loaded_grid(g, g->job->a);
    checked_group c;
    c.g = g;
    c.scaling.rows = (vector *)take_packs(g, 2 * a.rows);
    c.scaling.cols = c.scaling.rows + a.rows;
    c.condition = splat(1);
    c.doubtful = no_lanes();

    equilibrate_grid(&c.scaling, a);
    c.norm = one_norm(a, splat(1));
    c.factors = factor_group(g, operation == SMALL_SOLVE ? copied_grid(g, a) : a);
    if (operation == SMALL_SOLVE)
        solve_with_checks(&c, a);
    else if (operation == SMALL_INVERT)
        invert_with_checks(&c);
    else
        determine_with_checks(&c);
    report_checked(&c);
}

/* The scaling of checking/device/scaling_rules.h, a matrix a lane. Exponents and scales are whole numbers, kept as
 * reals. */
#pragma once

#include "checking/device/rules.h"
#include "cpu/typed/pack.h"

#if REAL_BYTES == 4
enum { FRACTION_BITS = FLT_MANT_DIG - 1, EXPONENT_BIAS = FLT_MAX_EXP - 1 };
#else
enum { FRACTION_BITS = DBL_MANT_DIG - 1, EXPONENT_BIAS = DBL_MAX_EXP - 1 };
#endif

/* Adding this puts a small whole number into the lowest bits of a real. */
#define UNITS_IN_LAST_PLACE (1 / REAL_EPSILON)

INLINE vector larger_parts(pack x)
{
    return PARTS == 2 ? maximum(magnitude(re(x)), magnitude(im(x))) : magnitude(re(x));
}

INLINE vector exponents_of(vector sizes)
{
    mask tiny = less(sizes, splat(REAL_MIN));
    vector normal = sizes * choose(tiny, splat(0x1p64F), splat(1));
    vector biased = (vector)((bit_patterns)normal >> FRACTION_BITS | (bit_patterns)splat(UNITS_IN_LAST_PLACE));
    vector exponents = biased - UNITS_IN_LAST_PLACE - choose(tiny, splat(EXPONENT_BIAS + 64), splat(EXPONENT_BIAS));
    return choose(equal(sizes, splat(0)), splat(NO_EXPONENT), exponents);
}

INLINE vector line_scales(vector exponents)
{
    return choose(equal(exponents, splat(NO_EXPONENT)), splat(0), -exponents);
}

static vector lanewise_ldexp(vector x, vector scales)
{
    for (int slot = 0; slot < LANES; slot++)
        x[slot] = (real)fast_ldexp(x[slot], (int)scales[slot]);
    return x;
}

/* g(i, j) times 2^(row_scales[i] + col_scales[j]), rounded once. */
static void scale_grid(grid g, const vector *row_scales, const vector *col_scales)
{
    for (int64_t j = 0; j < g.cols; j++) {
        for (int64_t i = 0; i < g.rows; i++) {
            vector scales = row_scales[i] + col_scales[j];
            vector powers = (vector)((bit_patterns)(scales + (UNITS_IN_LAST_PLACE + EXPONENT_BIAS)) << FRACTION_BITS);
            bool far = any(less(splat(EXPONENT_BIAS - 1), magnitude(scales)));
            for (int part = 0; part < PARTS; part++) {
                vector *x = &cell(g, i, j)->part[part];
                *x = far ? lanewise_ldexp(*x, scales) : *x * powers;
            }
        }
    }
}

/* Finds the exponent of the largest entry of each column, after `row_scales`, which may be NULL. */
static void find_column_exponents(vector *exponents, grid g, const vector *row_scales)
{
    for (int64_t j = 0; j < g.cols; j++) {
        vector largest = splat(row_scales ? NO_EXPONENT : 0);
        for (int64_t i = 0; i < g.rows; i++) {
            vector size = larger_parts(*cell(g, i, j));
            if (row_scales)
                size = choose(equal(size, splat(0)), largest, exponents_of(size) + row_scales[i]);
            largest = maximum(largest, size);
        }
        exponents[j] = row_scales ? largest : exponents_of(largest);
    }
}

/* Returns the lanes whose columns need scaling, as lines_need_scaling has it. The others get scales of 0. */
static mask choose_column_scales(vector *scales, grid g, const vector *row_scales)
{
    find_column_exponents(scales, g, row_scales);
    vector greatest = splat(NO_EXPONENT), minus_least = greatest, safe = splat((real)safe_exponent(REAL_TYPE));
    for (int64_t j = 0; j < g.cols; j++) {
        greatest = maximum(greatest, scales[j]);
        minus_least = choose(equal(scales[j], splat(NO_EXPONENT)), minus_least, maximum(minus_least, -scales[j]));
    }
    mask needed = less(splat(MAX_UNSCALED_SPREAD), greatest + minus_least) | less(safe, maximum(greatest, minus_least));
    for (int64_t j = 0; j < g.cols; j++)
        scales[j] = choose(needed, line_scales(scales[j]), splat(0));
    return needed;
}

typedef struct lane_scaling {
    vector *rows, *cols;
    mask rows_scaled, scaled;
} lane_scaling;

static void equilibrate_grid(lane_scaling *s, grid a, mask columns_first)
{
    if (any(columns_first)) {
        (void)choose_column_scales(s->cols, a, NULL);
        for (int64_t j = 0; j < a.cols; j++)
            s->cols[j] = choose(columns_first, s->cols[j], splat(0));
    }
    s->rows_scaled = choose_column_scales(s->rows, flipped_grid(a), any(columns_first) ? s->cols : NULL);
    s->scaled = s->rows_scaled | choose_column_scales(s->cols, a, any(s->rows_scaled) ? s->rows : NULL);
    if (any(s->scaled))
        scale_grid(a, s->rows, s->cols);
}

/* Seen as a matrix of one row, the diagonal has line scales, of which symmetric_scale is half, rounded up. */
static void equilibrate_symmetrically(lane_scaling *s, grid a)
{
    const real whole_numbers = (real)1.5 * UNITS_IN_LAST_PLACE;
    s->scaled = s->rows_scaled = choose_column_scales(s->rows, (grid){a.data, 1, a.cols, 0, a.down + a.across}, NULL);
    for (int64_t i = 0; i < a.rows; i++)
        s->cols[i] = s->rows[i] = s->rows[i] / 2 + 0.25F + whole_numbers - whole_numbers;
    if (any(s->scaled))
        scale_grid(a, s->rows, s->cols);
}

/* Scales the rows of B, and lifts its columns clear of underflow. Returns whether any is lifted. */
static bool scale_rhs(const lane_scaling *s, grid b, vector *lifts)
{
    mask lifted = no_lanes();
    find_column_exponents(lifts, b, any(s->rows_scaled) ? s->rows : NULL);
    for (int64_t j = 0; j < b.cols; j++) {
        mask low = less(lifts[j], splat((real)-safe_exponent(REAL_TYPE)));
        lifts[j] = choose(low, line_scales(lifts[j]), splat(0));
        lifted |= less(splat(0), lifts[j]);
    }
    if (any(s->rows_scaled | lifted))
        scale_grid(b, s->rows, lifts);
    return any(lifted);
}

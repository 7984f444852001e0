/* The scaling of checking/device/rules.h, a matrix a lane. Exponents and shifts are whole numbers, kept as reals. */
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

static vector shifted_far(vector x, vector shifts)
{
    for (int slot = 0; slot < LANES; slot++)
        x[slot] = (real)shifted(x[slot], (int)shifts[slot]);
    return x;
}

/* g(i, j) times 2^(row_shifts[i] + col_shifts[j]), rounded once. */
static void shift_grid(grid g, const vector *row_shifts, const vector *col_shifts)
{
    for (int64_t j = 0; j < g.cols; j++) {
        for (int64_t i = 0; i < g.rows; i++) {
            vector shifts = row_shifts[i] + col_shifts[j];
            vector powers = (vector)((bit_patterns)(shifts + (UNITS_IN_LAST_PLACE + EXPONENT_BIAS)) << FRACTION_BITS);
            bool far = any(less(splat(EXPONENT_BIAS - 1), magnitude(shifts)));
            for (int part = 0; part < PARTS; part++) {
                vector *x = &cell(g, i, j)->part[part];
                *x = far ? shifted_far(*x, shifts) : *x * powers;
            }
        }
    }
}

/* Of the largest entry of each column, after `row_shifts`, which may be NULL. */
static void find_column_exponents(vector *exponents, grid g, const vector *row_shifts)
{
    for (int64_t j = 0; j < g.cols; j++) {
        vector largest = splat(row_shifts ? NO_EXPONENT : 0);
        for (int64_t i = 0; i < g.rows; i++) {
            vector size = larger_parts(*cell(g, i, j));
            if (row_shifts)
                size = choose(equal(size, splat(0)), largest, exponents_of(size) + row_shifts[i]);
            largest = maximum(largest, size);
        }
        exponents[j] = row_shifts ? largest : exponents_of(largest);
    }
}

/* Returns the lanes whose columns need scaling, as lines_need_scaling has it. The others get shifts of 0. */
static mask choose_column_shifts(vector *shifts, grid g, const vector *row_shifts)
{
    find_column_exponents(shifts, g, row_shifts);
    vector greatest = splat(NO_EXPONENT), minus_least = greatest, safe = splat((real)safe_exponent(REAL_TYPE));
    for (int64_t j = 0; j < g.cols; j++) {
        greatest = maximum(greatest, shifts[j]);
        minus_least = choose(equal(shifts[j], splat(NO_EXPONENT)), minus_least, maximum(minus_least, -shifts[j]));
    }
    mask needed = less(splat(MAX_UNSCALED_SPREAD), greatest + minus_least) | less(safe, maximum(greatest, minus_least));
    for (int64_t j = 0; j < g.cols; j++)
        shifts[j] = choose(needed, line_scales(shifts[j]), splat(0));
    return needed;
}

typedef struct lane_scaling {
    vector *rows, *cols;
    mask rows_scaled, scaled;
} lane_scaling;

static void equilibrate_grid(lane_scaling *s, grid a)
{
    s->rows_scaled = choose_column_shifts(s->rows, flipped_grid(a), NULL);
    s->scaled = s->rows_scaled | choose_column_shifts(s->cols, a, any(s->rows_scaled) ? s->rows : NULL);
    if (any(s->scaled))
        shift_grid(a, s->rows, s->cols);
}

/* Scales the rows of B, and lifts its columns clear of underflow. Returns whether any is lifted. */
static bool scale_right_sides(const lane_scaling *s, grid b, vector *lifts)
{
    mask lifted = no_lanes();
    find_column_exponents(lifts, b, any(s->rows_scaled) ? s->rows : NULL);
    for (int64_t j = 0; j < b.cols; j++) {
        mask low = less(lifts[j], splat((real)-safe_exponent(REAL_TYPE)));
        lifts[j] = choose(low, line_scales(lifts[j]), splat(0));
        lifted |= less(splat(0), lifts[j]);
    }
    if (any(s->rows_scaled | lifted))
        shift_grid(b, s->rows, lifts);
    return any(lifted);
}

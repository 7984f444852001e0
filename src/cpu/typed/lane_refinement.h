/* The loop of checking/device/refinement_rules.h for one column, a matrix a lane. A lane that has stopped keeps its
 * bits. */
#pragma once

#include "checking/device/rules.h"
#include "cpu/typed/grid_algebra.h"

#define ROUNDOFF (REAL_EPSILON / 2)

/* `refinement`, for each lane. */
typedef struct lane_refinement {
    vector backward, normwise, correction, size, ratio, steps;
} lane_refinement;

INLINE refinement refinement_in_lane(const lane_refinement *s, int slot)
{
    return (refinement){.backward = s->backward[slot],
                        .normwise = s->normwise[slot],
                        .correction = s->correction[slot],
                        .ratio = s->ratio[slot],
                        .steps = (int32_t)s->steps[slot]};
}

/* error_ratio, for each lane. */
INLINE vector error_ratios(vector errors, vector sizes)
{
    sizes = choose(less(splat(REAL_MAX), sizes), splat(REAL_MAX), sizes);
    return choose(equal(errors, splat(0)), splat(0), errors / sizes);
}

INLINE vector worse_of(vector a, vector b)
{
    return choose(is_nan(b), b, maximum(a, b));
}

#if REAL_BYTES == 8

typedef pack precise_pack;
#define precise(x) (x)
#define rounded(x) (x)
#define precise_minus_product pack_minus_product

#else

typedef double half_of_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef double all_lanes __attribute__((vector_size(2 * VECTOR_BYTES), aligned(VECTOR_BYTES)));

typedef union wide_vector {
    all_lanes whole;
    half_of_lanes half[2];
} wide_vector;

/* A pack in double precision, where products of singles are exact. */
typedef struct precise_pack {
    wide_vector part[PARTS];
} precise_pack;

INLINE precise_pack precise(pack x)
{
    precise_pack made;
    made.part[PARTS - 1].whole = __builtin_convertvector(im(x), all_lanes);
    made.part[0].whole = __builtin_convertvector(re(x), all_lanes);
    return made;
}

INLINE pack rounded(precise_pack x)
{
    return make_pack(__builtin_convertvector(x.part[0].whole, vector),
                     __builtin_convertvector(x.part[PARTS - 1].whole, vector));
}

INLINE precise_pack precise_minus_product(precise_pack sum, precise_pack a, precise_pack b)
{
    UNROLLED
    for (int half = 0; half < 2; half++) {
        sum.part[0].half[half] -= a.part[0].half[half] * b.part[0].half[half];
        if (PARTS == 1)
            continue;
        sum.part[0].half[half] += a.part[PARTS - 1].half[half] * b.part[PARTS - 1].half[half];
        sum.part[PARTS - 1].half[half] -=
            a.part[0].half[half] * b.part[PARTS - 1].half[half] + a.part[PARTS - 1].half[half] * b.part[0].half[half];
    }
    return sum;
}

#endif

typedef struct backward_errors {
    vector componentwise, normwise;
} backward_errors;

/* r = b - A x. The memory after r takes a precise copy of x. */
static backward_errors find_residual(grid r, grid a, grid b, grid x)
{
    vector worst = splat(0), largest_of_r = worst, largest_of_w = worst;
    precise_pack *precise_x = (precise_pack *)cell(r, r.rows, 0);
    for (int64_t k = 0; k < a.cols; k++)
        precise_x[k] = precise(*cell(x, k, 0));
    for (int64_t i = 0; i < a.rows; i++) {
        precise_pack sum = precise(*cell(b, i, 0));
        vector w = pack_size(*cell(b, i, 0));
        for (int64_t k = 0; k < a.cols; k++) {
            sum = precise_minus_product(sum, precise(*cell(a, i, k)), precise_x[k]);
            w = multiply_add(w, pack_size(*cell(a, i, k)), pack_size(*cell(x, k, 0)));
        }
        *cell(r, i, 0) = rounded(sum);
        worst = worse_of(worst, error_ratios(pack_size(*cell(r, i, 0)), w));
        largest_of_r = worse_of(largest_of_r, pack_size(*cell(r, i, 0)));
        largest_of_w = maximum(largest_of_w, w);
    }
    return (backward_errors){worst, error_ratios(largest_of_r, largest_of_w)};
}

INLINE mask have_converged(const lane_refinement *s)
{
    return at_most(s->correction, splat(CONVERGED_ROUNDOFFS * ROUNDOFF)) |
           at_most(s->correction * s->ratio, splat(ROUNDOFF));
}

INLINE mask are_shrinking(const lane_refinement *s)
{
    return at_most(s->ratio, splat((real)1 / MIN_SHRINKAGE));
}

INLINE mask have_stalled(const lane_refinement *s)
{
    return ~(are_shrinking(s) | have_converged(s));
}

INLINE mask have_shrunk(vector now, vector before)
{
    return less(splat(GOOD_BACKWARD_ROUNDOFFS * ROUNDOFF), now) & at_most(MIN_SHRINKAGE * now, before);
}

INLINE mask want_correction(lane_refinement *s, mask going, backward_errors now)
{
    mask improving = have_shrunk(now.componentwise, s->backward) | have_shrunk(now.normwise, s->normwise);
    mask exact = going & equal(now.normwise, splat(0));
    s->backward = choose(going, now.componentwise, s->backward);
    s->normwise = choose(going, now.normwise, s->normwise);
    s->correction = choose(exact, splat(0), s->correction);
    s->ratio = choose(exact, splat(0), s->ratio);
    if (REAL_BYTES == 4)
        improving |= equal(s->steps, splat(0)) | (are_shrinking(s) & ~have_converged(s));
    return going & improving & less(splat(0), now.normwise);
}

INLINE void apply_correction(lane_refinement *s, mask going, grid x, grid d)
{
    vector largest_of_d = splat(0), largest_of_x = splat(0);
    for (int64_t i = 0; i < x.rows; i++) {
        pack old = *cell(x, i, 0), step = *cell(d, i, 0);
        largest_of_d = worse_of(largest_of_d, pack_size(step));
        largest_of_x = maximum(largest_of_x, pack_size(old));
        *cell(x, i, 0) = choose_pack(going, make_pack(re(old) + re(step), im(old) + im(step)), old);
    }
    vector before = choose(equal(s->steps, splat(0)), largest_of_x, s->size);
    s->correction = choose(going, error_ratios(largest_of_d, largest_of_x), s->correction);
    s->ratio = choose(going, error_ratios(largest_of_d, before), s->ratio);
    s->size = largest_of_d;
    s->steps += choose(going, splat(1), splat(0));
}

/* Improves the column x of A x = b in the lanes that are `going`. `spare` has room for three columns. */
static lane_refinement refine_column(const lane_factors *f, grid a, grid b, grid x, mask going, pack *spare)
{
    lane_refinement s = {splat(INFINITY), splat(INFINITY), splat(1), splat(0), splat(0), splat(0)};
    grid r = {spare, x.rows, 1, 1, x.rows};
    for (int round = 0;; round++) {
        going = want_correction(&s, going, find_residual(r, a, b, x));
        if (round == max_corrections(REAL_TYPE) || !any(going))
            return s;
        solve_grid(f, r);
        apply_correction(&s, going, x, r);
    }
}

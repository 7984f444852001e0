/* The rules of iterative refinement, for one column. Residuals are summed in double precision, and an entry's size is
 * |re| + |im|.
 *
 *     refinement s = start_refinement();
 *     while (r = b - S x, w = |b| + |S| |x|,
 *            wants_correction(&s, type, max_corrections(type), max error_ratio(|r|, w), error_ratio(max |r|, max w)))
 *         d = solve(r), note_correction(&s, max |d|, max |x|), x += d;
 */
#ifndef CROUT_CHECKING_DEVICE_REFINEMENT_RULES_H
#define CROUT_CHECKING_DEVICE_REFINEMENT_RULES_H

#include "checking/device/scaling_rules.h"

#include <float.h>

/* The larger, or NaN if either is. */
HOST_AND_DEVICE double worse(double a, double b)
{
    return b > a || b != b ? b : a;
}

/* A size that has overflowed counts as the largest number, since dividing by Inf would make any error look like none.
 */
HOST_AND_DEVICE double error_ratio(double error, double size)
{
    return error == 0 ? 0 : error / (size > DBL_MAX ? DBL_MAX : size);
}

typedef struct refinement {
    double backward, normwise; /* the componentwise and normwise backward errors of x as it stands */
    double correction;         /* the last correction, relative to x */
    double size, ratio;        /* its largest entry, and that over the one before; x itself counts as the first */
    int32_t steps;
} refinement;

HOST_AND_DEVICE refinement start_refinement(void)
{
    refinement s = {INFINITY, INFINITY, 1, 0, 0, 0};
    return s;
}

HOST_AND_DEVICE int max_corrections(int type)
{
    return is_single(type) ? MAX_SINGLE_CORRECTIONS : MAX_DOUBLE_CORRECTIONS;
}

/* Whether what a further correction would add is lost in rounding. */
HOST_AND_DEVICE bool has_converged(const refinement *s, int type)
{
    double u = unit_roundoff(type);
    return s->correction <= CONVERGED_ROUNDOFFS * u || s->correction * s->ratio <= u;
}

HOST_AND_DEVICE bool is_shrinking(const refinement *s)
{
    return s->ratio <= 1.0 / MIN_SHRINKAGE;
}

HOST_AND_DEVICE bool has_stalled(const refinement *s, int type)
{
    return !is_shrinking(s) && !has_converged(s, type);
}

/* Refinement goes on while a backward error shrinks. In single precision the residual is all but exact, so that
 * corrections lower the forward error too, and it also goes on while they shrink. */
HOST_AND_DEVICE bool wants_correction(refinement *s, int type, int max_steps, double backward, double normwise)
{
    double enough = GOOD_BACKWARD_ROUNDOFFS * unit_roundoff(type);
    bool improving = (backward > enough && MIN_SHRINKAGE * backward <= s->backward) ||
                     (normwise > enough && MIN_SHRINKAGE * normwise <= s->normwise);
    s->backward = backward;
    s->normwise = normwise;
    if (normwise == 0)
        s->correction = s->ratio = 0;
    bool shrinking = is_single(type) && (s->steps == 0 || (is_shrinking(s) && !has_converged(s, type)));
    return s->steps < max_steps && normwise > 0 && (improving || shrinking);
}

/* Whether the correction just noted leaves nothing to improve, as it was made to an x that was all but exact. */
HOST_AND_DEVICE bool is_last_correction(const refinement *s, int type)
{
    return s->backward <= LAST_CORRECTION_ROUNDOFFS * unit_roundoff(type) &&
           (!is_single(type) || has_converged(s, type));
}

HOST_AND_DEVICE void note_correction(refinement *s, double largest_of_d, double largest_of_x)
{
    s->correction = error_ratio(largest_of_d, largest_of_x);
    s->ratio = error_ratio(largest_of_d, s->steps ? s->size : largest_of_x);
    s->size = largest_of_d;
    s->steps++;
}

/* What scaling the solution y of S back to the caller's x = 2^scales y does to its relative error. */
typedef struct unscaling {
    double magnification; /* an error may lie in an unknown that is small in y, but large in x */
    double underflow;     /* the error of rounding x itself, if that is subnormal */
} unscaling;

HOST_AND_DEVICE unscaling no_unscaling(void)
{
    unscaling none = {1, 0};
    return none;
}

/* `top` is the greatest of the scales, and `largest_of_x` is taken as if `top` had been subtracted from each. */
HOST_AND_DEVICE unscaling unscaling_of(int type, double largest_of_y, double largest_of_x, int top)
{
    int least_exponent = is_single(type) ? FLT_MIN_EXP - FLT_MANT_DIG : DBL_MIN_EXP - DBL_MANT_DIG;
    unscaling made = {largest_of_y / largest_of_x, fast_ldexp(1, least_exponent - top - exponent_of(largest_of_x))};
    return largest_of_y == 0 ? no_unscaling() : made;
}

/* Estimates max |error| / max |x|. At 1 no digit is right. */
HOST_AND_DEVICE double forward_error(const refinement *s, int type, double rcond, unscaling back)
{
    double u = unit_roundoff(type), error = worse(u, s->normwise) / rcond * back.magnification;
    if (is_single(type) && !has_stalled(s, type)) {
        double share_left = is_shrinking(s) ? fmin(2 * fmax(s->ratio, u / rcond), 1.0) : 2;
        error = worse(u + s->correction * share_left * back.magnification, s->normwise);
    }
    return fmin(worse(error, back.underflow), 1.0);
}

/* Entry i of the probe: a vector with no pattern, whose entries lie between 1/2 and 1 in size. A singular system has
 * no solution for it, and the rounding errors of a residual don't cancel on it. Its bits are those of (i + 1)^2 times
 * the golden ratio. */
HOST_AND_DEVICE float probe_entry(int64_t i)
{
    uint32_t bits = (uint32_t)(i + 1) * (uint32_t)(i + 1) * 0x9E3779B9U, word = (bits & 0x807fffff) | 0x3f000000;
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return value;
}

#endif

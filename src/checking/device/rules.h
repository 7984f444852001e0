/* The rules behind a verdict, shared by the blocked algorithms and the fused kernels so that all give the same ones.
 *
 * A checked operation works on S = R A C, with powers of two in R and C, and everything here is measured on S.
 *   solve:        scale; factor; estimate rcond; refine each column; solution_report
 *   inverse:      scale; factor; invert; rcond from the two 1-norms; condition_report; X = C inv(S) R
 *   determinant:  scale; factor; estimate rcond; condition_report; the exponent less the sum of all the scales */
#ifndef CROUT_CHECKING_DEVICE_RULES_H
#define CROUT_CHECKING_DEVICE_RULES_H

#include "base/verdict.h"
#include "common/equilibration.h"

#include <string.h>

/* The larger, or NaN if either is. */
HOST_AND_DEVICE double worse(double a, double b)
{
    return b > a || b != b ? b : a;
}

/* ---- Scaling: rows first, then the columns of the result. An entry's size is that of its larger part. ---- */

enum { NO_EXPONENT = -8192 };

/* floor(log2(size)), also of a subnormal; NO_EXPONENT for 0, and 1024 for Inf and NaN. */
HOST_AND_DEVICE int exponent_of(double size)
{
    bool tiny = size < 0x1p-1022;
    double normal = tiny ? size * 0x1p64 : size;
    uint64_t bits = 0;
    memcpy(&bits, &normal, sizeof bits);
    return size == 0 ? NO_EXPONENT : (int)(bits >> 52 & 2047) - (tiny ? 1023 + 64 : 1023);
}

/* ldexp, but quick for the usual exponents. */
HOST_AND_DEVICE double fast_ldexp(double x, int scale)
{
    if (scale < -1022 || scale > 1023)
        return ldexp(x, scale);
    uint64_t bits = (uint64_t)(scale + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return x * power;
}

HOST_AND_DEVICE int safe_exponent(int type)
{
    return is_single(type) ? SAFE_SINGLE_EXPONENT : SAFE_DOUBLE_EXPONENT;
}

/* From the least and the greatest exponent of the lines' largest entries. Lines of zeros don't count. */
HOST_AND_DEVICE bool lines_need_scaling(int type, int least, int greatest)
{
    return greatest - least > MAX_UNSCALED_SPREAD || greatest > safe_exponent(type) || least < -safe_exponent(type);
}

/* Then every line gets this scale, which brings its largest entry into [1, 2). Apply a row's and a column's as one. */
HOST_AND_DEVICE int line_scale(int exponent)
{
    return exponent == NO_EXPONENT ? 0 : -exponent;
}

/* A column of R B, by the exponent of its largest entry, is lifted clear of underflow. It is never lowered. */
HOST_AND_DEVICE int rhs_scale(int type, int exponent)
{
    return exponent < -safe_exponent(type) ? line_scale(exponent) : 0;
}

/* ---- Condition ---- */

/* From the 1-norms of a matrix and of its inverse, exact or estimated. An inverse that overflowed gives 0. */
HOST_AND_DEVICE double reciprocal_condition(double norm, double inverse_norm)
{
    double condition = norm * inverse_norm;
    return condition >= 1 ? 1 / condition : condition > 0 ? 1 : 0;
}

/* For an inverse or a determinant. */
HOST_AND_DEVICE crout_report condition_report(int type, int32_t finding, bool scaled, double rcond)
{
    crout_report report = report_of(finding);
    report.flags = scaled ? CROUT_REPORT_SCALED : 0;
    if (!spoils_result(finding))
        report.rcond = rcond;
    if (report.verdict == CROUT_OK && rcond < unit_roundoff(type))
        report.verdict = CROUT_NEARLY_SINGULAR;
    return report;
}

/* ---- Refinement of one column. Residuals are summed in double precision, and sizes are |re| + |im|.
 *
 *     refinement s = start_refinement();
 *     while (r = b - S x, w = |b| + |S| |x|,
 *            wants_correction(&s, type, max_corrections(type), max error_ratio(|r|, w), error_ratio(max |r|, max w)))
 *         d = solve(r), note_correction(&s, max |d|, max |x|), x += d;
 */

typedef struct refinement {
    double backward, normwise; /* the componentwise and normwise backward errors of x as it stands */
    double correction;         /* the last one, relative to x */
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
    return is_single(type) ? 8 : 5;
}

HOST_AND_DEVICE double error_ratio(double error, double size)
{
    return error == 0 ? 0 : error / size;
}

/* Whether what a further correction would add is lost in rounding. */
HOST_AND_DEVICE bool has_converged(const refinement *s, int type)
{
    return s->correction <= 4 * unit_roundoff(type) || s->correction * s->ratio <= unit_roundoff(type);
}

/* Goes on while a backward error halves. In single precision the residual is all but exact, so that corrections
 * lower the forward error too, and it also goes on while they halve. */
HOST_AND_DEVICE bool wants_correction(refinement *s, int type, int most, double backward, double normwise)
{
    double enough = 2 * unit_roundoff(type);
    bool improving =
        (backward > enough && 2 * backward <= s->backward) || (normwise > enough && 2 * normwise <= s->normwise);
    s->backward = backward;
    s->normwise = normwise;
    if (normwise == 0)
        s->correction = s->ratio = 0;
    bool shrinking = is_single(type) && (s->steps == 0 || (s->ratio <= 0.5 && !has_converged(s, type)));
    return s->steps < most && normwise > 0 && (improving || shrinking);
}

/* Whether the correction just noted leaves nothing to improve, as it was made to an x that was all but exact. */
HOST_AND_DEVICE bool is_last_correction(const refinement *s, int type)
{
    return s->backward <= 64 * unit_roundoff(type) && (!is_single(type) || has_converged(s, type));
}

HOST_AND_DEVICE void note_correction(refinement *s, double largest_of_d, double largest_of_x)
{
    s->correction = error_ratio(largest_of_d, largest_of_x);
    s->ratio = error_ratio(largest_of_d, s->steps ? s->size : largest_of_x);
    s->size = largest_of_d;
    s->steps++;
}

/* ---- The verdict on a solution ---- */

/* The worst of each figure over the columns. It starts as all zeros. */
typedef struct solution_quality {
    double backward, normwise, forward;
    int32_t steps;
    int32_t stalled; /* the corrections of some column didn't shrink */
} solution_quality;

/* Estimates max |error| / max |x|. At 1 no digit is right. */
HOST_AND_DEVICE double forward_error(const refinement *s, int type, double rcond)
{
    double u = unit_roundoff(type), bound = worse(u, s->normwise) / rcond;
    if (!is_single(type))
        return fmin(bound, 1.0);
    double left = s->ratio <= 0.5 ? fmin(2 * fmax(s->ratio, u / rcond), 1.0) : 2;
    double seen = s->ratio <= 0.5 || has_converged(s, type) ? u + s->correction * left : bound;
    return fmin(worse(seen, s->normwise), 1.0);
}

/* All that a verdict depends on. */
HOST_AND_DEVICE void include_residuals(solution_quality *all, const refinement *s, int type)
{
    all->backward = worse(all->backward, s->backward);
    all->normwise = worse(all->normwise, s->normwise);
    all->steps = s->steps > all->steps ? s->steps : all->steps;
    all->stalled |= !(s->ratio <= 0.5 || has_converged(s, type));
}

HOST_AND_DEVICE void include_column(solution_quality *all, const refinement *s, int type, double rcond)
{
    include_residuals(all, s, type);
    all->forward = worse(all->forward, forward_error(s, type, rcond));
}

/* `finding` is FOUND_BAD_RESULT if X, scaled back, isn't finite. A residual that stays large means that the entries
 * of the factors grew until they no longer stand for A; such a result can't be trusted either. */
HOST_AND_DEVICE crout_report solution_report(int type, int32_t finding, bool scaled, double rcond, solution_quality all)
{
    crout_report report = condition_report(type, finding, scaled, rcond);
    if (finding != FOUND_NOTHING)
        return report;
    if (is_single(type) && !all.stalled)
        report.verdict = CROUT_OK;
    if (all.normwise * all.normwise > unit_roundoff(type))
        report.verdict = CROUT_NEARLY_SINGULAR;
    report.backward_error = all.backward;
    report.forward_error = all.forward;
    report.refinement_steps = all.steps;
    return report;
}

#endif

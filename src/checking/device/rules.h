/* The rules behind a verdict. The blocked algorithms and the fused kernels share them, so that all give the same ones.
 *
 * Everything is measured on the scaled matrix S.
 *   solve:        scale; factor; estimate rcond; refine each column, and the probe if needed; solution_report
 *   inverse:      scale; factor; invert; rcond from the two 1-norms; condition_report; X = C inv(S) R
 *   determinant:  scale; factor; estimate rcond; condition_report; the exponent less the sum of all the scales */
#ifndef CROUT_CHECKING_DEVICE_RULES_H
#define CROUT_CHECKING_DEVICE_RULES_H

#include "checking/device/refinement_rules.h"

/* Takes the 1-norms of a matrix and of its inverse, exact or estimated. An inverse that overflowed gives 0. */
HOST_AND_DEVICE double reciprocal_condition(double norm, double inverse_norm)
{
    double condition = norm * inverse_norm;
    return condition >= 1 ? 1 / condition : condition > 0 ? 1 : 0;
}

/* ---- Pivot growth. It only says that residuals must be measured; a large residual is what spoils a result. ---- */

/* Takes the largest entry of U and the 1-norm of S. If S is finite and U is not, elimination has overflowed. */
HOST_AND_DEVICE double pivot_growth(double largest, double norm)
{
    return !(norm > 0 && norm <= DBL_MAX) ? 0 : largest <= DBL_MAX ? largest / norm : INFINITY;
}

HOST_AND_DEVICE bool has_grown(double growth)
{
    return growth > MAX_HARMLESS_GROWTH;
}

/* NaN counts as large. */
HOST_AND_DEVICE bool is_large_residual(int type, int64_t n, double residual)
{
    return !(residual <= RESIDUAL_ROUNDOFFS * (double)(n + RESIDUAL_EXTRA_ROWS) * unit_roundoff(type));
}

/* Whether rounding errors of the size of U's entries would make a residual large. */
HOST_AND_DEVICE bool is_severe_growth(int type, int64_t n, double growth)
{
    return is_large_residual(type, n, growth * unit_roundoff(type));
}

/* Whether an error has cost half of the digits or more. */
HOST_AND_DEVICE bool exceeds_root_of_roundoff(int type, double error)
{
    return error * error > unit_roundoff(type);
}

/* Takes max |X S v - v|, where v is the probe, and the rcond that the norm of X gives. The errors of severe growth can
 * be most of that norm, so there it excuses only half of the digits. */
HOST_AND_DEVICE double relative_inverse_residual(int type, int64_t n, double largest, double rcond, double growth)
{
    return is_severe_growth(type, n, growth) && exceeds_root_of_roundoff(type, largest) ? 1 : largest * rcond;
}

/* ---- Reports ---- */

/* What is known about one matrix and its factors. */
typedef struct diagnosis {
    int type;
    int64_t n;
    int32_t finding;
    bool scaled;
    double rcond;
    double growth;
    /* This counts only if the factors have grown. It is max |P S - L U| / |S| or, for an inverse, the worse
     * of that and relative_inverse_residual. */
    double residual;
} diagnosis;

/* The estimate comes from solves with the factors, so under growth even a tiny rcond says nothing about the matrix. */
HOST_AND_DEVICE crout_report blame_growth(crout_report report, diagnosis d)
{
    bool explains_doubt = report.verdict == CROUT_NEARLY_SINGULAR && is_severe_growth(d.type, d.n, d.growth);
    if (!has_grown(d.growth) || !(explains_doubt || is_large_residual(d.type, d.n, d.residual)))
        return report;
    report.verdict = CROUT_NEARLY_SINGULAR;
    report.flags |= CROUT_REPORT_GROWTH;
    report.pivot = -1;
    report.rcond = NAN;
    report.forward_error = isnan(report.forward_error) ? NAN : 1;
    return report;
}

HOST_AND_DEVICE crout_report report_before_growth(diagnosis d, bool is_doubtful)
{
    crout_report report = report_of(d.finding);
    report.flags = d.scaled ? CROUT_REPORT_SCALED : 0;
    if (!spoils_result(d.finding))
        report.rcond = d.rcond;
    if (report.verdict == CROUT_OK && is_doubtful)
        report.verdict = CROUT_NEARLY_SINGULAR;
    return report;
}

/* For an inverse or a determinant. */
HOST_AND_DEVICE crout_report condition_report(diagnosis d)
{
    return blame_growth(report_before_growth(d, d.rcond < unit_roundoff(d.type)), d);
}

/* The worst of each figure over the columns of a solution. It starts as all zeros. */
typedef struct solution_quality {
    double backward, normwise, forward;
    double probe; /* the normwise backward error of the probe's solution */
    int32_t steps;
    int32_t stalled; /* the corrections of some column, or of the probe, didn't shrink */
} solution_quality;

/* The caller's columns may be solved well by factors that can't stand for the matrix: a singular system may have a
 * consistent right-hand side, and growth can hide that it is singular. Then refinement fails on the probe. */
HOST_AND_DEVICE bool needs_probe(int type, double rcond, double growth)
{
    return has_grown(growth) || (is_single(type) && !is_clear(type, rcond));
}

HOST_AND_DEVICE void include_probe(solution_quality *all, const refinement *s, int type)
{
    all->probe = s->normwise;
    all->stalled |= has_stalled(s, type);
}

/* All that a verdict depends on. */
HOST_AND_DEVICE void include_residuals(solution_quality *all, const refinement *s, int type)
{
    all->backward = worse(all->backward, s->backward);
    all->normwise = worse(all->normwise, s->normwise);
    all->steps = s->steps > all->steps ? s->steps : all->steps;
    all->stalled |= has_stalled(s, type);
}

HOST_AND_DEVICE void include_column(solution_quality *all, const refinement *s, int type, double rcond, unscaling back)
{
    include_residuals(all, s, type);
    all->forward = worse(all->forward, forward_error(s, type, rcond, back));
}

/* d.finding is FOUND_BAD_RESULT if X, scaled back, isn't finite. In single precision a tiny rcond is no verdict by
 * itself, since large random matrices have one and still solve well. */
HOST_AND_DEVICE crout_report solution_report(diagnosis d, solution_quality all)
{
    double u = unit_roundoff(d.type);
    /* A residual that overflowed vouches for nothing. */
    if (d.finding == FOUND_NOTHING && !(all.normwise <= DBL_MAX))
        d.finding = FOUND_BAD_RESULT;
    bool is_singular = is_single(d.type) ? all.stalled && !is_clear(d.type, d.rcond) : d.rcond < u;
    crout_report report = report_before_growth(d, is_singular || exceeds_root_of_roundoff(d.type, all.normwise));
    if (!spoils_result(d.finding))
        d.residual = all.probe;
    if (d.finding == FOUND_NOTHING) {
        d.residual = worse(d.residual, all.normwise);
        report.backward_error = all.backward;
        /* Under growth, corrections shrink too unevenly to tell the error that is left. */
        report.forward_error =
            has_grown(d.growth) ? worse(all.forward, fmin(worse(u, all.normwise) / d.rcond, 1.0)) : all.forward;
        report.refinement_steps = all.steps;
    }
    return blame_growth(report, d);
}

#endif

#include "operations.h"

#include "interpreter.h"

/* An operation without a case must not compile, whatever the build's flags. */
#pragma GCC diagnostic error "-Wswitch-enum"

static crout_report *reports(crout_view view)
{
    return (crout_report *)view.data;
}

static crout_status factor(const request &asked, crout_view a, crout_report *verdicts)
{
    kept_factors &kept = *asked.factors;
    kept.handle.reset();
    crout_factors *made = nullptr;
    crout_status status = asked.kind == operation::factor_qr ? crout_factor_qr(nullptr, a, &made, verdicts)
                          : asked.flags ? crout_factor_spd(nullptr, asked.flags, a, &made, verdicts)
                                        : crout_factor(nullptr, a, &made, verdicts);
    kept.handle.reset(made);
    return status;
}

/* Writes kept factors' determinants into packed host arrays: complex128 values and signs, and float64 logarithms. */
static crout_status determinants(const crout_factors *factors, crout_view values, crout_view signs, crout_view logs,
                                 crout_report *verdicts)
{
    constexpr int64_t MEMBERS_PER_CHECK = 1 << 16;
    std::unique_ptr<crout_determinant[]> found(new crout_determinant[(size_t)values.count]);
    crout_status status = crout_factors_det(nullptr, factors, found.get(), verdicts);
    for (int64_t i = 0; i < values.count && !is_failure(status); i++) {
        ((crout_scalar *)values.data)[i] = crout_determinant_value(found[i]);
        ((crout_scalar *)signs.data)[i] = crout_determinant_sign(found[i]);
        ((double *)logs.data)[i] = crout_determinant_log(found[i]);
        if ((i + 1) % MEMBERS_PER_CHECK == 0 && is_interrupted())
            status = CROUT_CANCELLED;
    }
    return status;
}

crout_status perform(const request &asked, const call_views &views)
{
    const auto &[a, b, c, d, e] = views;
    const crout_factors *factors = asked.factors ? asked.factors->handle.get() : nullptr;
    switch (asked.kind) {
    case operation::add: return crout_add_scaled(nullptr, asked.alpha, a, asked.beta, b, c);
    case operation::multiply: return crout_mul(nullptr, a, b, c);
    case operation::solve_triangular: return crout_solve_triangular(nullptr, asked.flags, a, b, c, reports(d));
    case operation::inv_triangular: return crout_inv_triangular(nullptr, asked.flags, a, b, reports(c));
    case operation::lu: return crout_lu(nullptr, a, b, c, reports(d));
    case operation::lu_solve: return crout_lu_solve(nullptr, asked.flags, a, b, c, d, reports(e));
    case operation::gram: return crout_gram(nullptr, a, b);
    case operation::cholesky: return crout_cholesky(nullptr, asked.flags, a, b, reports(c));
    case operation::cholesky_solve: return crout_cholesky_solve(nullptr, asked.flags, a, b, c, reports(d));
    case operation::cholesky_inv: return crout_cholesky_inv(nullptr, asked.flags, a, b, reports(c));
    case operation::qr: return crout_qr(nullptr, a, b, c, reports(d));
    case operation::qr_explicit: return crout_qr_explicit(nullptr, a, b, c, reports(d));
    case operation::lstsq: return crout_lstsq(nullptr, asked.alpha.re, a, b, c, reports(d));
    case operation::lstsq_residuals: return crout_lstsq_residuals(nullptr, asked.alpha.re, a, b, c, d, reports(e));
    case operation::pinv: return crout_pinv(nullptr, asked.alpha.re, a, b, reports(c));
    case operation::solve:
        return asked.flags ? crout_solve_spd(nullptr, asked.flags, a, b, c, reports(d))
                           : crout_solve(nullptr, a, b, c, reports(d));
    case operation::inv:
        return asked.flags ? crout_inv_spd(nullptr, asked.flags, a, b, reports(c))
                           : crout_inv(nullptr, a, b, reports(c));
    case operation::det:
        return asked.flags ? crout_det_plain_spd(nullptr, asked.flags, a, b, reports(c))
                           : crout_det_plain(nullptr, a, b, reports(c));
    case operation::slogdet:
        return asked.flags ? crout_det_log_spd(nullptr, asked.flags, a, b, c, reports(d))
                           : crout_det_log(nullptr, a, b, c, reports(d));
    case operation::norm: return crout_norm(nullptr, (crout_norm_kind)asked.flags, a, b);
    case operation::rcond: return crout_rcond(nullptr, a, b, reports(c));
    case operation::factor_qr:
    case operation::factor: return asked.factors ? factor(asked, a, reports(b)) : CROUT_BAD_ARGUMENT;
    case operation::factors_solve: return crout_factors_solve(nullptr, asked.flags, factors, a, b, reports(c));
    case operation::factors_inv: return crout_factors_inv(nullptr, factors, a, reports(b));
    case operation::factors_det: return determinants(factors, a, b, c, reports(d));
    }
    return CROUT_BAD_ARGUMENT;
}

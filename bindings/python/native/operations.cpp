#include "operations.h"

#include "interpreter.h"

/* An operation without a case must not compile, whatever the build's flags. */
#pragma GCC diagnostic error "-Wswitch-enum"

static crout_report *reports(crout_view view)
{
    return (crout_report *)view.data;
}

crout_factors_parts kept_factors::parts() const
{
    crout_factors_parts found = {};
    (void)crout_factors_get_parts(handle.get(), &found); /* fetching lost factors fails later */
    return found;
}

static crout_status make_factors(const request &asked, const call_views &views, crout_factors **made)
{
    const auto &[a, b, c, d, e] = views;
    if (asked.kind == operation::factors_from_parts) {
        crout_factors_parts parts = {(int32_t)(asked.flags % HOLDS_MATRIX), asked.flags >= HOLDS_MATRIX, a, b, {}};
        return crout_factors_from_parts(nullptr, &parts, made, reports(c));
    }
    return asked.kind == operation::factor_qr ? crout_factor_qr(nullptr, a, made, reports(b))
           : asked.flags                      ? crout_factor_spd(nullptr, asked.flags, a, made, reports(b))
                                              : crout_factor(nullptr, a, made, reports(b));
}

static crout_status factor(const request &asked, const call_views &views)
{
    asked.factors->handle.reset();
    crout_factors *made = nullptr;
    crout_status status = make_factors(asked, views, &made);
    asked.factors->handle.reset(made);
    return status;
}

static crout_status fetch_parts(const crout_factors *factors, crout_view packed, crout_view scalars)
{
    crout_factors_parts parts;
    crout_status status = crout_factors_get_parts(factors, &parts);
    if (status == CROUT_OK)
        status = crout_copy(nullptr, parts.packed, packed);
    return status == CROUT_OK && scalars.rows > 0 ? crout_copy(nullptr, parts.scalars, scalars) : status;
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
    case operation::det_exact: return asked.integers ? asked.integers->add_determinants(a) : CROUT_BAD_ARGUMENT;
    case operation::slogdet:
        return asked.flags ? crout_det_log_spd(nullptr, asked.flags, a, b, c, reports(d))
                           : crout_det_log(nullptr, a, b, c, reports(d));
    case operation::norm: return crout_norm(nullptr, (crout_norm_kind)asked.flags, a, b);
    case operation::rcond: return crout_rcond(nullptr, a, b, reports(c));
    case operation::factor_qr:
    case operation::factors_from_parts:
    case operation::factor: return asked.factors ? factor(asked, views) : CROUT_BAD_ARGUMENT;
    case operation::factors_get_parts: return fetch_parts(factors, a, b);
    case operation::lu_det: return crout_lu_det_plain(nullptr, a, b, c, reports(d));
    case operation::lu_slogdet: return crout_lu_det_log(nullptr, a, b, c, d, reports(e));
    case operation::copy: return crout_copy(nullptr, a, b);
    case operation::factors_solve: return crout_factors_solve(nullptr, asked.flags, factors, a, b, reports(c));
    case operation::factors_inv: return crout_factors_inv(nullptr, factors, a, reports(b));
    case operation::factors_det: return determinants(factors, a, b, c, reports(d));
    }
    return CROUT_BAD_ARGUMENT;
}

/* The library's operations behind one signature. They run without the GIL. */
#ifndef CROUT_PYTHON_OPERATIONS_H
#define CROUT_PYTHON_OPERATIONS_H

#include "batch.h"
#include "integers.h"

#include <memory>

enum class operation {
    add,
    multiply,
    gram,
    solve_triangular,
    inv_triangular,
    lu,
    lu_solve,
    cholesky,
    cholesky_solve,
    cholesky_inv,
    qr,
    qr_explicit,
    lstsq,
    lstsq_residuals,
    pinv,
    factor_qr,
    solve,
    inv,
    det,
    det_exact,
    slogdet,
    norm,
    rcond,
    factor,
    factors_solve,
    factors_inv,
    factors_det,
    factors_get_parts,
    factors_from_parts,
    lu_det,
    lu_slogdet,
    copy
};

struct kept_factors {
    std::unique_ptr<crout_factors, decltype(&crout_factors_free)> handle{nullptr, crout_factors_free};

    crout_factors_parts parts() const;
};

/* Among the flags of factors_from_parts, beside the crout_factorization. */
constexpr unsigned HOLDS_MATRIX = 4;

struct request {
    operation kind;
    unsigned flags;           /* for solve, inv, det, slogdet and factor: 0, or the triangle of a positive definite A */
    crout_scalar alpha, beta; /* for lstsq and pinv, alpha is rcond */
    kept_factors *factors;
    exact_integers *integers = nullptr;
};

inline bool is_failure(crout_status status)
{
    return status >= CROUT_BAD_ARGUMENT;
}

/* `views` are the operation's arguments in the header's order. The view after them holds the reports, if wanted. */
crout_status perform(const request &asked, const call_views &views);

#endif

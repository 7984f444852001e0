/* Kept factors as plain matrices, which can be stored. */
#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "algorithms/qr/least_squares.h"
#include "algorithms/qr/qr.h"
#include "api/factors.h"
#include "base/error.h"

#include <string.h>

crout_status crout_factors_get_parts(const crout_factors *factors, crout_factors_parts *parts)
{
    if (!factors || !parts)
        return fail(CROUT_BAD_ARGUMENT, "%s is NULL", factors ? "parts" : "factors");
    scaled_factors s = factors->kept;
    crout_factorization by = s.f.method == &lu_factorization   ? CROUT_BY_LU
                             : s.f.method == &qr_factorization ? CROUT_BY_QR
                                                               : CROUT_BY_CHOLESKY;
    /* Scales and condition estimates have no standard form, but A gives them again. */
    bool holds_matrix = was_checked(s);
    view packed = holds_matrix ? s.a : s.f.packed;
    view scalars = holds_matrix || by == CROUT_BY_CHOLESKY ? block(packed, 0, 0, 0, smaller(packed.cols, 1))
                   : by == CROUT_BY_LU                     ? s.f.pivots
                                                           : s.f.tau;
    *parts = (crout_factors_parts){.factorization = by,
                                   .holds_matrix = holds_matrix,
                                   .packed = crout_read_only(packed),
                                   .scalars = crout_read_only(scalars)};
    return require_not_lost(factors);
}

/* Unlike LAPACK's, this factor shows a matrix that isn't positive definite on its diagonal. */
static void run_from_own_cholesky(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept = keep_unchecked(q, copy_cholesky(q, views[0], INSPECT_NEW_CHOLESKY, start_allocating(made)), sink);
}

DEFINE_OPERATION(FROM_OWN_CHOLESKY, run_from_own_cholesky, cost_like_factoring, space_for_making, NEVER_CUT,
                 STREAMED_BY_SLABS);

static void run_from_qr(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    factored f = allocate_factors(q, &qr_factorization, views[0], start_allocating(made));
    copy(q, f.packed, views[0]);
    copy(q, f.tau, views[1]);
    made->kept = (scaled_factors){.f = f};
    if (f.packed.rows > f.packed.cols) {
        judge_tall(q, f, sink);
    } else {
        examine_qr(q, f);
        conclude(q, f.findings, nothing(), sink);
    }
}

DEFINE_OPERATION(FROM_QR, run_from_qr, cost_like_factoring, space_for_making_qr, NEVER_CUT, STREAMED_BY_ROWS);

static void start_from_parts(job *j, const crout_factors_parts *parts)
{
    view packed = parts->packed;
    if (parts->factorization == CROUT_BY_CHOLESKY) {
        job_start(j, &FROM_OWN_CHOLESKY);
        job_triangle(j, "the factor", packed, CROUT_LOWER, READ);
        return;
    }
    job_start(j, &FROM_QR);
    job_matrix(j, "QR", packed, READ);
    job_tau(j, parts->scalars, READ);
    if (packed.rows < packed.cols)
        job_refuse(j, "QR is %lld x %lld, but must not be wider than tall", (long long)packed.rows,
                   (long long)packed.cols);
}

crout_status crout_factors_from_parts(crout_context *context, const crout_factors_parts *parts, crout_factors **factors,
                                      crout_report *reports)
{
    static const crout_factors_parts blank;
    if (factors)
        *factors = NULL;
    if (!parts)
        return fail(CROUT_BAD_ARGUMENT, "parts is NULL");
    int by = parts->factorization;
    if (by < CROUT_BY_LU || by > CROUT_BY_QR)
        return fail(CROUT_BAD_ARGUMENT, "the parts' factorization is %d, which is not one of crout_factorization", by);
    if (memcmp(parts->reserved, blank.reserved, sizeof blank.reserved) != 0)
        return fail(CROUT_BAD_ARGUMENT, "the parts' reserved words must be zero");
    if (parts->holds_matrix)
        return by == CROUT_BY_LU   ? crout_factor(context, parts->packed, factors, reports)
               : by == CROUT_BY_QR ? crout_factor_qr(context, parts->packed, factors, reports)
                                   : crout_factor_spd(context, CROUT_LOWER, parts->packed, factors, reports);
    if (by == CROUT_BY_LU)
        return crout_factors_from_lu(context, parts->packed, parts->scalars, factors, reports);
    job j;
    start_from_parts(&j, parts);
    job_reports(&j, reports);
    return make_factors(context, &j, factors);
}

#include "operations.h"

#include "running_calls.h"

#include <string.h>

/* An operation without a case must not compile, whatever the build's flags. */
#pragma GCC diagnostic error "-Wswitch-enum"

_Static_assert(FREE_FACTORS + 1 == NATIVE(OPERATION_COUNT), "the enum has every operation of Native.java");
_Static_assert(sizeof(crout_report) == NATIVE(REPORT_INTS) * sizeof(jint), "Report.java reads a crout_report");
_Static_assert(sizeof(crout_determinant) == NATIVE(DETERMINANT_INTS) * sizeof(jint), "Determinant.java reads one");
_Static_assert(sizeof(crout_integer) == NATIVE(INTEGER_INTS) * sizeof(jint), "ExactDeterminants.java reads one");
_Static_assert(sizeof(crout_device_info) == NATIVE(DEVICE_INTS) * sizeof(jint), "Device.java reads one");

static int cancel_at_exit(const char *doing, double fraction_done, void *user_data)
{
    (void)doing, (void)fraction_done, (void)user_data;
    return is_exiting();
}

static crout_status configure(const request *r)
{
    crout_status status = crout_set_progress(NULL, cancel_at_exit, NULL);
    for (int i = 0; i < NATIVE(SETTINGS) && status == CROUT_OK; i++)
        status = crout_set(NULL, (crout_setting)(i + 1), r->settings[i]);
    return status == CROUT_OK ? crout_set_stream(NULL, address(r->stream)) : status;
}

/* Waits for the verdicts on GPU data, so that they are thrown like any others and none is left for a later call. */
static crout_status with_verdict(const request *r, crout_status status)
{
    bool on_gpu = false;
    for (int i = 0; i < NATIVE(MAX_OPERANDS); i++)
        on_gpu |= r->views[i].data && r->views[i].device != CROUT_CPU;
    return status == CROUT_OK && on_gpu ? crout_wait(NULL) : status;
}

static crout_status factor(request *r, crout_view a, crout_report *reports)
{
    crout_factors *made = NULL;
    crout_status status = r->kind == FACTOR_BY_QR ? crout_factor_qr(NULL, a, &made, reports)
                          : r->flags              ? crout_factor_spd(NULL, r->flags, a, &made, reports)
                                                  : crout_factor(NULL, a, &made, reports);
    r->handle = (intptr_t)made;
    return status;
}

static crout_status allocate(request *r, crout_view like)
{
    crout_view made = {0};
    crout_status status = crout_allocate(like.device, (crout_type)like.type, like.rows, like.cols, like.count, &made);
    r->handle = (intptr_t)made.data;
    return status;
}

/* A product of depth 0 clears a triangle wherever it lies. A is square or wide. */
static crout_status zero_below_diagonal(crout_view a)
{
    if (a.rows < 2)
        return CROUT_OK;
    crout_view below = crout_block(a, 1, 0, a.rows - 1, a.rows - 1), none = crout_block(below, 0, 0, below.rows, 0);
    return crout_mul_triangle(NULL, CROUT_LOWER, crout_real(0), none, crout_transposed(none), crout_real(0), below);
}

static crout_status join_limbs(const crout_integer *integers, int64_t count, uint64_t *limbs)
{
    for (int64_t i = 0; i < count; limbs += integers[i++].limb_count)
        if (integers[i].limb_count > 0)
            memcpy(limbs, integers[i].limbs, (size_t)integers[i].limb_count * sizeof *limbs);
    return CROUT_OK;
}

static crout_status dispatch(request *r)
{
    crout_view a = r->views[0], b = r->views[1], c = r->views[2], d = r->views[3], e = r->views[4];
    crout_scalar alpha = r->factors[0], beta = r->factors[1];
    crout_factors *kept = address(r->handle);
    switch (r->kind) {
    case COPY: return crout_copy(NULL, a, b);
    case ADD: return crout_add_scaled(NULL, alpha, a, beta, b, c);
    case MULTIPLY: return crout_mul_scaled(NULL, alpha, a, b, beta, c);
    case SOLVE_TRIANGULAR: return with_verdict(r, crout_solve_triangular(NULL, r->flags, a, b, c, d.data));
    case INVERT_TRIANGULAR: return with_verdict(r, crout_inv_triangular(NULL, r->flags, a, b, c.data));
    case LU: return with_verdict(r, crout_lu(NULL, a, b, c, d.data));
    case LU_SOLVE: return with_verdict(r, crout_lu_solve(NULL, r->flags, a, b, c, d, e.data));
    case GRAM: return crout_gram(NULL, a, b);
    case CHOLESKY: return with_verdict(r, crout_cholesky(NULL, r->flags, a, b, c.data));
    case CHOLESKY_SOLVE: return with_verdict(r, crout_cholesky_solve(NULL, r->flags, a, b, c, d.data));
    case CHOLESKY_INVERT: return with_verdict(r, crout_cholesky_inv(NULL, r->flags, a, b, c.data));
    case QR: return with_verdict(r, crout_qr(NULL, a, b, c, d.data));
    case QR_FORM: return crout_qr_form(NULL, a, b, c);
    case QR_APPLY: return crout_qr_apply(NULL, r->flags, a, b, c, d);
    case ZERO_BELOW: return zero_below_diagonal(a);
    case LEAST_SQUARES: return with_verdict(r, crout_lstsq(NULL, alpha.re, a, b, c, d.data));
    case PSEUDO_INVERT: return with_verdict(r, crout_pinv(NULL, alpha.re, a, b, c.data));
    case SOLVE:
        return with_verdict(r, r->flags ? crout_solve_spd(NULL, r->flags, a, b, c, d.data)
                                        : crout_solve(NULL, a, b, c, d.data));
    case INVERT:
        return with_verdict(r, r->flags ? crout_inv_spd(NULL, r->flags, a, b, c.data) : crout_inv(NULL, a, b, c.data));
    case DETERMINANT:
        return with_verdict(r, r->flags ? crout_det_spd(NULL, r->flags, a, b.data, c.data)
                                        : crout_det(NULL, a, b.data, c.data));
    case NORM: return with_verdict(r, crout_norm(NULL, (crout_norm_kind)r->flags, a, b));
    case RCOND: return with_verdict(r, crout_rcond(NULL, a, b, c.data));
    case FACTOR_BY_QR:
    case FACTOR: return with_verdict(r, factor(r, a, b.data));
    case FACTORS_SOLVE: return with_verdict(r, crout_factors_solve(NULL, r->flags, kept, a, b, c.data));
    case FACTORS_INVERT: return with_verdict(r, crout_factors_inv(NULL, kept, a, b.data));
    case FACTORS_DETERMINANT: return with_verdict(r, crout_factors_det(NULL, kept, a.data, b.data));
    case DETERMINANT_EXACT: return crout_det_exact(NULL, a, b.data);
    case JOIN_LIMBS: return join_limbs(a.data, a.count, b.data);
    case FREE_INTEGERS: crout_integers_free(a.data, a.count); return CROUT_OK;
    case COUNT_GPUS: r->handle = crout_gpu_count(); return CROUT_OK;
    case DEFAULT_GPU: r->handle = crout_default_gpu(); return CROUT_OK;
    case DESCRIBE: return crout_describe_device((int)r->handle, a.data);
    case TRIM: return crout_trim(NULL);
    case ALLOCATE: return allocate(r, a);
    case FREE: crout_free(a); return CROUT_OK;
    case FREE_FACTORS: crout_factors_free(kept); return CROUT_OK;
    }
    return CROUT_BAD_ARGUMENT;
}

void perform(void *asked)
{
    request *r = asked;
    /* Freeing needs no context, and must not fail for want of one. */
    r->status = r->kind == FREE || r->kind == FREE_INTEGERS || r->kind == FREE_FACTORS ? CROUT_OK : configure(r);
    if (r->status == CROUT_OK)
        r->status = dispatch(r);
}

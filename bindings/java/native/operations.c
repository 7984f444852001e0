#include "operations.h"

_Static_assert(sizeof(crout_report) == NATIVE(REPORT_INTS) * sizeof(jint), "Report.java reads a crout_report");
_Static_assert(sizeof(crout_determinant) == NATIVE(DETERMINANT_INTS) * sizeof(jint), "so does Determinant.java");
_Static_assert(sizeof(crout_device_info) == NATIVE(DEVICE_INTS) * sizeof(jint), "and Device.java");

static crout_status compute(request *r)
{
    crout_view a = r->views[0], b = r->views[1], c = r->views[2], d = r->views[3], e = r->views[4];
    crout_scalar alpha = r->factors[0], beta = r->factors[1];
    crout_factors *kept = address(r->handle);
    switch (r->operation) {
    case NATIVE(COPY): return crout_copy(NULL, a, b);
    case NATIVE(ADD): return crout_add_scaled(NULL, alpha, a, beta, b, c);
    case NATIVE(MULTIPLY): return crout_mul_scaled(NULL, alpha, a, b, beta, c);
    case NATIVE(SOLVE_TRIANGULAR): return crout_solve_triangular(NULL, r->flags, a, b, c, d.data);
    case NATIVE(INVERT_TRIANGULAR): return crout_inv_triangular(NULL, r->flags, a, b, c.data);
    case NATIVE(LU): return crout_lu(NULL, a, b, c, d.data);
    case NATIVE(LU_SOLVE): return crout_lu_solve(NULL, r->flags, a, b, c, d, e.data);
    case NATIVE(SOLVE): return crout_solve(NULL, a, b, c, d.data);
    case NATIVE(INVERT): return crout_inv(NULL, a, b, c.data);
    case NATIVE(DETERMINANT): return crout_det(NULL, a, b.data, NULL);
    case NATIVE(NORM): return crout_norm(NULL, (crout_norm_kind)r->flags, a, b);
    case NATIVE(RCOND): return crout_rcond(NULL, a, b, NULL);
    case NATIVE(FACTORS_SOLVE): return crout_factors_solve(NULL, r->flags, kept, a, b, c.data);
    case NATIVE(FACTORS_INVERT): return crout_factors_inv(NULL, kept, a, b.data);
    case NATIVE(FACTORS_DETERMINANT): return crout_factors_det(NULL, kept, a.data, NULL);
    default: break;
    }
    crout_status status = crout_factor(NULL, a, &kept, b.data);
    r->handle = (intptr_t)kept;
    return status;
}

static crout_status configure_and_compute(request *r)
{
    crout_status status = CROUT_OK;
    for (int i = 0; i < NATIVE(SETTINGS) && status == CROUT_OK; i++)
        status = crout_set(NULL, (crout_setting)(i + 1), r->settings[i]);
    if (status == CROUT_OK)
        status = compute(r);

    /* Verdicts on GPU data are thrown like any others, so none is left for a later call to find. */
    bool can_meet_bad_matrix = r->operation > NATIVE(MULTIPLY), on_gpu = false;
    for (int i = 0; i < NATIVE(MOST_OPERANDS); i++)
        on_gpu |= r->views[i].data && r->views[i].device != CROUT_CPU;
    return status == CROUT_OK && can_meet_bad_matrix && on_gpu ? crout_wait(NULL) : status;
}

static crout_status dispatch(request *r)
{
    crout_view a = r->views[0];
    crout_status status = CROUT_OK;
    switch (r->operation) {
    case NATIVE(COUNT_GPUS): r->handle = crout_gpu_count(); break;
    case NATIVE(DESCRIBE): return crout_describe_device((int)r->handle, a.data);
    case NATIVE(TRIM): return crout_trim(NULL);
    case NATIVE(FREE): crout_free(a); break;
    case NATIVE(FREE_FACTORS): crout_factors_free(address(r->handle)); break;
    case NATIVE(ALLOCATE):
        status = crout_allocate(a.device, (crout_type)a.type, a.rows, a.cols, a.count, &a);
        r->handle = (intptr_t)a.data;
        break;
    default: return configure_and_compute(r);
    }
    return status;
}

void perform(void *asked)
{
    request *r = asked;
    r->status = dispatch(r);
}

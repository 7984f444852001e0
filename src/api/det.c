#include "algorithms/lu/lu.h"
#include "api/job.h"
#include "base/fp_mode.h"
#include "checking/square.h"

static void run_det(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant_sink out = {(determinant_form)j->flags, views[0].type, views[1].data, views[1].batch_stride, NULL, 0};
    if (out.form == DETERMINANT_LOG) {
        out.logs = views[2].data;
        out.log_stride = views[2].batch_stride;
    }
    determinant(q, &lu_factorization, views[0], out, sink);
}

DEFINE_OPERATION(DET, run_det, cost_like_factoring, factoring_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

static void start_det(job *j, view a, determinant_form form)
{
    job_start(j, &DET);
    job_matrix(j, "A", a, READ);
    require_square(j, "A", a);
    j->flags = form;
    j->singular_is_fine = true;
    j->operations = lu_operation_count(a);
}

crout_status crout_det(crout_context *context, crout_view a, crout_determinant *determinants, crout_report *reports)
{
    job j;
    start_det(&j, a, DETERMINANT_SPLIT);
    job_records(&j, "determinants", determinants, sizeof *determinants);
    job_reports(&j, reports);
    return run_job(context, &j);
}

crout_status crout_det_plain(crout_context *context, crout_view a, crout_view value, crout_report *reports)
{
    job j;
    start_det(&j, a, DETERMINANT_PLAIN);
    job_numbers(&j, "value", value, a.type);
    job_reports(&j, reports);
    return run_job(context, &j);
}

crout_status crout_det_log(crout_context *context, crout_view a, crout_view sign, crout_view log_magnitude,
                           crout_report *reports)
{
    job j;
    start_det(&j, a, DETERMINANT_LOG);
    job_numbers(&j, "sign", sign, a.type);
    job_numbers(&j, "log_magnitude", log_magnitude, real_type(a.type));
    job_reports(&j, reports);
    return run_job(context, &j);
}

/* `volatile` keeps the arithmetic of these three between the two changes of mode. */

crout_scalar crout_determinant_value(crout_determinant determinant)
{
    fp_mode callers = use_default_fp_mode();
    volatile crout_determinant given = determinant;
    volatile crout_scalar value = determinant_value(given);
    restore_fp_mode(callers);
    return value;
}

crout_scalar crout_determinant_sign(crout_determinant determinant)
{
    fp_mode callers = use_default_fp_mode();
    volatile crout_determinant given = determinant;
    volatile crout_scalar sign = determinant_sign(given);
    restore_fp_mode(callers);
    return sign;
}

double crout_determinant_log(crout_determinant determinant)
{
    fp_mode callers = use_default_fp_mode();
    volatile crout_determinant given = determinant;
    volatile double logarithm = determinant_log(given);
    restore_fp_mode(callers);
    return logarithm;
}

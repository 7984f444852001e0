#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "api/job.h"
#include "base/fp_mode.h"
#include "checking/mending.h"
#include "checking/square.h"

/* The job's details are the form of its results. */
static determinant_sink sink_of(const job *j, const view *results)
{
    determinant_sink out = {
        *(determinant_form *)j->details, j->operands[0].view.type, results[0].data, results[0].batch_stride, NULL, 0};
    if (out.form == DETERMINANT_LOG) {
        out.logs = results[1].data;
        out.log_stride = results[1].batch_stride;
    }
    return out;
}

static void run_det(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant_and_mend(q, j->mends_growth, &lu_factorization, views[0], sink_of(j, views + 1), sink);
}

DEFINE_OPERATION(DET, run_det, cost_like_factoring, factoring_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

static void run_det_spd(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant(q, &cholesky_factorization, lower_form(j, views[0]), sink_of(j, views + 1), sink);
}

DEFINE_OPERATION(DET_SPD, run_det_spd, cost_like_factoring, hermitian_working_space, CUT_INTO_GROUPS,
                 STREAMED_BY_SLABS);

static void run_lu_det(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant_factored(q, borrow_lu(q, views[0], views[1]), sink_of(j, views + 2), sink);
}

DEFINE_OPERATION(LU_DET, run_lu_det, cost_like_substitution, basic_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

static job *start_det(job *j, view a)
{
    job_start(j, &DET);
    job_matrix(j, "A", a, READ);
    require_square(j, "A", a);
    j->can_mend_growth = true;
    j->operations = lu_operation_count(a);
    return j;
}

static job *start_det_spd(job *j, unsigned flags, view a)
{
    job_start(j, &DET_SPD);
    job_triangle(j, "A", a, flags, READ);
    j->operations = cholesky_operation_count(a);
    return j;
}

static job *start_lu_det(job *j, view lu, view pivots)
{
    job_start(j, &LU_DET);
    job_matrix(j, "LU", lu, READ);
    require_square(j, "LU", lu);
    job_pivots(j, pivots, READ);
    j->operations = (double)lu.rows * (double)lu.count;
    return j;
}

static crout_status run_for(crout_context *context, job *j, determinant_form form, crout_report *reports)
{
    job_reports(j, reports);
    j->details = &form;
    j->singular_is_fine = true;
    crout_status status = run_job(context, j);
    j->details = NULL;
    return status;
}

static crout_status run_for_split(crout_context *context, job *j, crout_determinant *determinants,
                                  crout_report *reports)
{
    job_records(j, "determinants", determinants, sizeof *determinants);
    return run_for(context, j, DETERMINANT_SPLIT, reports);
}

static crout_status run_for_plain(crout_context *context, job *j, view value, crout_report *reports)
{
    job_numbers(j, "value", value, j->operands[0].view.type);
    return run_for(context, j, DETERMINANT_PLAIN, reports);
}

static crout_status run_for_log(crout_context *context, job *j, view sign, view log_magnitude, crout_report *reports)
{
    int type = j->operands[0].view.type;
    job_numbers(j, "sign", sign, type);
    job_numbers(j, "log_magnitude", log_magnitude, real_type(type));
    return run_for(context, j, DETERMINANT_LOG, reports);
}

crout_status crout_det(crout_context *context, crout_view a, crout_determinant *determinants, crout_report *reports)
{
    job j;
    return run_for_split(context, start_det(&j, a), determinants, reports);
}

crout_status crout_det_plain(crout_context *context, crout_view a, crout_view value, crout_report *reports)
{
    job j;
    return run_for_plain(context, start_det(&j, a), value, reports);
}

crout_status crout_det_log(crout_context *context, crout_view a, crout_view sign, crout_view log_magnitude,
                           crout_report *reports)
{
    job j;
    return run_for_log(context, start_det(&j, a), sign, log_magnitude, reports);
}

crout_status crout_lu_det_plain(crout_context *context, crout_view lu, crout_view pivots, crout_view value,
                                crout_report *reports)
{
    job j;
    return run_for_plain(context, start_lu_det(&j, lu, pivots), value, reports);
}

crout_status crout_lu_det_log(crout_context *context, crout_view lu, crout_view pivots, crout_view sign,
                              crout_view log_magnitude, crout_report *reports)
{
    job j;
    return run_for_log(context, start_lu_det(&j, lu, pivots), sign, log_magnitude, reports);
}

crout_status crout_det_spd(crout_context *context, unsigned flags, crout_view a, crout_determinant *determinants,
                           crout_report *reports)
{
    job j;
    return run_for_split(context, start_det_spd(&j, flags, a), determinants, reports);
}

crout_status crout_det_plain_spd(crout_context *context, unsigned flags, crout_view a, crout_view value,
                                 crout_report *reports)
{
    job j;
    return run_for_plain(context, start_det_spd(&j, flags, a), value, reports);
}

crout_status crout_det_log_spd(crout_context *context, unsigned flags, crout_view a, crout_view sign,
                               crout_view log_magnitude, crout_report *reports)
{
    job j;
    return run_for_log(context, start_det_spd(&j, flags, a), sign, log_magnitude, reports);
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

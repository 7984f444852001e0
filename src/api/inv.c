#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "api/job.h"
#include "checking/mending.h"
#include "checking/square.h"

static void run_inv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    invert_and_mend(q, j->mends_growth, &lu_factorization, views[0], views[1], sink);
}

DEFINE_OPERATION(INV, run_inv, cost_like_inverse, factoring_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

crout_status crout_inv(crout_context *context, crout_view a, crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, &INV);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_square(&j, "A", a);
    require_shape(&j, "X", x, a.rows, a.cols);
    j.can_mend_growth = true;
    j.operations = 3 * lu_operation_count(x);
    return run_job(context, &j);
}

static void run_inv_spd(queue *q, const job *j, const view *views, verdict_sink sink)
{
    invert(q, &cholesky_factorization, lower_form(j, views[0]), views[1], sink);
}

DEFINE_OPERATION(INV_SPD, run_inv_spd, cost_like_inverse, hermitian_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

crout_status crout_inv_spd(crout_context *context, unsigned flags, crout_view a, crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, &INV_SPD);
    job_triangle(&j, "A", a, flags, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "X", x, a.rows, a.cols);
    j.operations = 3 * cholesky_operation_count(x);
    return run_job(context, &j);
}

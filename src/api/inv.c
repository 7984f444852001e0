#include "algorithms/lu/lu.h"
#include "api/job.h"
#include "checking/square.h"

static void run_inv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    invert(q, &lu_factorization, views[0], views[1], sink);
}

crout_status crout_inv(crout_context *context, crout_view a, crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, OPERATION_INV, run_inv);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_square(&j, "A", a);
    require_shape(&j, "X", x, a.rows, a.cols);
    j.operations = 3 * lu_operation_count(x);
    return run_job(context, &j);
}

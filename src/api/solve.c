#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "api/job.h"
#include "checking/square.h"

static void run_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    solve(q, &lu_factorization, views[0], views[1], views[2], sink);
}

crout_status crout_solve(crout_context *context, crout_view a, crout_view b, crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, OPERATION_SOLVE, run_solve);
    job_matrix(&j, "A", a, READ);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_system(&j, "A", a, b, x, false);
    j.operations = lu_operation_count(a) + operation_count(x, x.rows, x.rows, x.cols);
    return run_job(context, &j);
}

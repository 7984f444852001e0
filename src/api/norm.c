#include "algorithms/lu/lu.h"
#include "algorithms/norms.h"
#include "api/job.h"
#include "checking/square.h"

static void run_norm(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    matrix_norm(q, (crout_norm_kind)j->flags, views[0], views[1]);
}

DEFINE_OPERATION(NORM, run_norm, cost_like_product, basic_working_space, CUT_INTO_GROUPS, NEVER_STREAMED);

crout_status crout_norm(crout_context *context, crout_norm_kind kind, crout_view a, crout_view norm)
{
    job j;
    job_start(&j, &NORM);
    job_matrix(&j, "A", a, READ);
    job_numbers(&j, "norm", norm, real_type(a.type));
    if (kind < CROUT_NORM_ONE || kind > CROUT_NORM_MAX)
        job_refuse(&j, "kind is %d; use CROUT_NORM_ONE, _INFINITY, _FROBENIUS or _MAX", (int)kind);
    j.flags = kind;
    j.operations = (double)a.rows * (double)a.cols * (double)a.count;
    return run_job(context, &j);
}

static void run_rcond(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    reciprocal_condition_number(q, &lu_factorization, views[0], views[1], sink);
}

DEFINE_OPERATION(RCOND, run_rcond, cost_like_factoring, factoring_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

crout_status crout_rcond(crout_context *context, crout_view a, crout_view rcond, crout_report *reports)
{
    job j;
    job_start(&j, &RCOND);
    job_matrix(&j, "A", a, READ);
    require_square(&j, "A", a);
    job_numbers(&j, "rcond", rcond, real_type(a.type));
    job_reports(&j, reports);
    j.singular_is_fine = true;
    j.operations = lu_operation_count(a);
    return run_job(context, &j);
}

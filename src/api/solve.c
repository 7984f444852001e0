#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "api/job.h"
#include "checking/mending.h"
#include "checking/square.h"

static void run_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    solve_and_mend(q, j->mends_growth, &lu_factorization, views[0], views[1], views[2], sink);
}

/* Refining takes about two residuals, of two products each, and another solve. */
static job_cost cost_of_solve(const job *j, bool checked)
{
    view x = result_of_job(j);
    job_cost cost = cost_like_factoring(j, checked);
    cost.operations += checked ? 5 * operation_count(x, x.rows, x.rows, x.cols) : 0;
    return cost;
}

/* A broadcast A is factored only once. */
static size_t space_for_solve(const job *j, settings s, int64_t count)
{
    return substitution_working_space(j, s, count) + copy_bytes(j->operands[0].view, count) +
           (s.check || s.mixed ? refining_bytes(j, s, count) : 0);
}

DEFINE_OPERATION(SOLVE, run_solve, cost_of_solve, space_for_solve, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

static crout_status run_system(crout_context *context, job *j, view b, view x, crout_report *reports)
{
    job_matrix(j, "B", b, READ | REPLACEABLE);
    job_matrix(j, "X", x, WRITTEN);
    job_reports(j, reports);
    require_system(j, "A", j->operands[0].view, b, x, false);
    j->operations += operation_count(x, x.rows, x.rows, x.cols);
    return run_job(context, j);
}

crout_status crout_solve(crout_context *context, crout_view a, crout_view b, crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, &SOLVE);
    job_matrix(&j, "A", a, READ);
    j.can_mend_growth = true;
    j.operations = lu_operation_count(a);
    return run_system(context, &j, b, x, reports);
}

static void run_solve_spd(queue *q, const job *j, const view *views, verdict_sink sink)
{
    solve(q, &cholesky_factorization, lower_form(j, views[0]), views[1], views[2], sink);
}

/* Residuals are taken with a copy of A that has both triangles. */
static size_t space_for_solve_spd(const job *j, settings s, int64_t count)
{
    return space_for_solve(j, s, count) + (s.check || s.mixed ? copy_bytes(j->operands[0].view, count) : 0);
}

DEFINE_OPERATION(SOLVE_SPD, run_solve_spd, cost_of_solve, space_for_solve_spd, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

crout_status crout_solve_spd(crout_context *context, unsigned flags, crout_view a, crout_view b, crout_view x,
                             crout_report *reports)
{
    job j;
    job_start(&j, &SOLVE_SPD);
    job_triangle(&j, "A", a, flags, READ);
    j.operations = cholesky_operation_count(a);
    return run_system(context, &j, b, x, reports);
}

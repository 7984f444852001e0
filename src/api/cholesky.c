#include "algorithms/cholesky/cholesky.h"
#include "algorithms/product.h"
#include "api/job.h"

/* The transpose of an upper triangle stands for A's conjugate, whose L is the transpose of U. */
static void run_cholesky(queue *q, const job *j, const view *views, verdict_sink sink)
{
    if (j->flags & CROUT_UPPER)
        cholesky(q, transposed(views[0]), transposed(views[1]), sink);
    else
        cholesky(q, views[0], views[1], sink);
}

DEFINE_OPERATION(CHOLESKY, run_cholesky, cost_like_unchecked_factoring, basic_working_space, CUT_INTO_GROUPS,
                 STREAMED_BY_SLABS);

crout_status crout_cholesky(crout_context *context, unsigned flags, crout_view a, crout_view factor,
                            crout_report *reports)
{
    job j;
    job_start(&j, &CHOLESKY);
    job_triangle(&j, "A", a, flags, READ | REPLACEABLE);
    job_matrix(&j, "the factor", factor, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "the factor", factor, a.rows, a.cols);
    j.operations = cholesky_operation_count(factor);
    return run_job(context, &j);
}

static factored given_factor(queue *q, const job *j, view factor)
{
    return borrow_cholesky(q, lower_form(j, distinct_members(factor)));
}

static void run_cholesky_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    factored given = {.method = &cholesky_factorization, .packed = lower_form(j, views[0])};
    if (!solve_factored_at_once(q, given, 0, views[1], views[2], sink))
        solve_factored(q, given_factor(q, j, views[0]), 0, views[1], views[2], sink);
}

DEFINE_OPERATION(CHOLESKY_SOLVE, run_cholesky_solve, cost_like_substitution, substitution_working_space,
                 CUT_INTO_GROUPS, STREAMED_EVEN_IF_THIN);

crout_status crout_cholesky_solve(crout_context *context, unsigned flags, crout_view factor, crout_view b, crout_view x,
                                  crout_report *reports)
{
    job j;
    job_start(&j, &CHOLESKY_SOLVE);
    job_triangle(&j, "the factor", factor, flags, READ);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_system(&j, "the factor", factor, b, x, false);
    j.operations = operation_count(x, x.rows, x.rows, x.cols);
    return run_job(context, &j);
}

static void run_cholesky_inv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    invert_factored(q, given_factor(q, j, views[0]), views[1], sink);
}

DEFINE_OPERATION(CHOLESKY_INV, run_cholesky_inv, cost_like_substitution, substitution_working_space, CUT_INTO_GROUPS,
                 STREAMED_EVEN_IF_THIN);

crout_status crout_cholesky_inv(crout_context *context, unsigned flags, crout_view factor, crout_view x,
                                crout_report *reports)
{
    job j;
    job_start(&j, &CHOLESKY_INV);
    job_triangle(&j, "the factor", factor, flags, READ);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "X", x, factor.rows, factor.cols);
    j.operations = 2 * cholesky_operation_count(x);
    return run_job(context, &j);
}

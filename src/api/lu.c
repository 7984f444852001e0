#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "api/job.h"

static void run_lu(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    lu(q, views[0], views[1], views[2], sink);
}

DEFINE_OPERATION(LU, run_lu, cost_like_unchecked_factoring, basic_working_space, CUT_INTO_GROUPS, STREAMED_BY_SLABS);

crout_status crout_lu(crout_context *context, crout_view a, crout_view lu, crout_view pivots, crout_report *reports)
{
    job j;
    job_start(&j, &LU);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "LU", lu, WRITTEN);
    require_shape(&j, "LU", lu, a.rows, a.cols);
    job_pivots(&j, pivots, WRITTEN);
    job_reports(&j, reports);
    j.operations = lu_operation_count(lu);
    return run_job(context, &j);
}

static void run_lu_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    int64_t count = larger(distinct_members(views[0]).count, distinct_members(views[1]).count);
    factored given = {&lu_factorization, members(views[0], 0, count), members(views[1], 0, count), .order = nothing()};
    if (!solve_factored_at_once(q, given, j->flags, views[2], views[3], sink))
        solve_factored(q, borrow_lu(q, given.packed, given.pivots), j->flags, views[2], views[3], sink);
}

DEFINE_OPERATION(LU_SOLVE, run_lu_solve, cost_like_substitution, substitution_working_space, CUT_INTO_GROUPS,
                 STREAMED_EVEN_IF_THIN);

crout_status crout_lu_solve(crout_context *context, unsigned flags, crout_view lu, crout_view pivots, crout_view b,
                            crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, &LU_SOLVE);
    job_matrix(&j, "LU", lu, READ);
    require_square(&j, "LU", lu);
    job_pivots(&j, pivots, READ);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_flags(&j, flags, CROUT_TRANSPOSE | CROUT_CONJUGATE);
    require_system(&j, "LU", lu, b, x, false);
    j.operations = operation_count(x, x.rows, x.rows, x.cols);
    return run_job(context, &j);
}

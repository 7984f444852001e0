#include "algorithms/product.h"
#include "algorithms/triangular.h"
#include "api/job.h"

static void run_trsm(queue *q, const job *j, const view *views, verdict_sink sink)
{
    trsm(q, j->flags, j->alpha, views[0], views[1], views[2], sink);
}

DEFINE_OPERATION(TRSM, run_trsm, cost_like_substitution, substitution_working_space, CUT_INTO_GROUPS,
                 STREAMED_EVEN_IF_THIN);

crout_status crout_trsm(crout_context *context, unsigned flags, crout_scalar alpha, crout_view t, crout_view b,
                        crout_view x, crout_report *reports)
{
    job j;
    job_start(&j, &TRSM);
    job_matrix(&j, "T", t, READ);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_flags(&j, flags, CROUT_LOWER | CROUT_UPPER | CROUT_UNIT | CROUT_RIGHT);
    require_system(&j, "T", t, b, x, flags & CROUT_RIGHT);
    require_scalar(&j, "alpha", j.alpha = alpha);
    j.operations = operation_count(x, x.rows, x.cols, t.rows) / 2;
    return run_job(context, &j);
}

crout_status crout_solve_triangular(crout_context *context, unsigned flags, crout_view t, crout_view b, crout_view x,
                                    crout_report *reports)
{
    return crout_trsm(context, flags, real_scalar(1), t, b, x, reports);
}

static void run_inv_triangular(queue *q, const job *j, const view *views, verdict_sink sink)
{
    invert_triangle(q, j->flags, views[0], views[1], sink);
}

DEFINE_OPERATION(INV_TRIANGULAR, run_inv_triangular, cost_like_substitution, substitution_working_space,
                 CUT_INTO_GROUPS, STREAMED_EVEN_IF_THIN);

crout_status crout_inv_triangular(crout_context *context, unsigned flags, crout_view t, crout_view x,
                                  crout_report *reports)
{
    job j;
    job_start(&j, &INV_TRIANGULAR);
    job_matrix(&j, "T", t, READ);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_flags(&j, flags, CROUT_LOWER | CROUT_UPPER | CROUT_UNIT);
    require_square(&j, "T", t);
    require_shape(&j, "X", x, t.rows, t.cols);
    j.operations = operation_count(x, x.rows, x.rows, x.rows) / 6;
    return run_job(context, &j);
}

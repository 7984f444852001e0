#include "algorithms/product.h"
#include "api/job.h"

static void run_mul(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    multiply(q, views[2], j->alpha, views[0], views[1], j->beta);
}

DEFINE_OPERATION(MUL, run_mul, cost_like_product, no_working_space, CUT_INTO_MEMBERS, STREAMED_BY_TILES);

crout_status crout_mul_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_view b, crout_scalar beta,
                              crout_view c)
{
    job j;
    job_start(&j, &MUL);
    job_matrix(&j, "A", a, READ | UNALIASED);
    job_matrix(&j, "B", b, READ | UNALIASED);
    job_matrix(&j, "C", c, scalar_equals(beta, 0) ? WRITTEN : READ | WRITTEN);
    if (a.cols != b.rows)
        job_refuse(&j, "A is %lld x %lld, but B is %lld x %lld; B needs a row for each of A's columns",
                   (long long)a.rows, (long long)a.cols, (long long)b.rows, (long long)b.cols);
    require_shape(&j, "C", c, a.rows, b.cols);
    require_scalar(&j, "alpha", j.alpha = alpha);
    require_scalar(&j, "beta", j.beta = beta);
    j.operations = operation_count(c, c.rows, c.cols, a.cols);
    return run_job(context, &j);
}

crout_status crout_mul(crout_context *context, crout_view a, crout_view b, crout_view c)
{
    return crout_mul_scaled(context, real_scalar(1), a, b, real_scalar(0), c);
}

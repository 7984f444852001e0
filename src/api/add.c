#include "algorithms/product.h"
#include "api/job.h"

static void run_add(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    add(q, views[2], j->alpha, views[0], j->beta, views[1]);
}

DEFINE_OPERATION(ADD, run_add, cost_like_product, no_working_space, CUT_INTO_BLOCKS, NEVER_STREAMED);

crout_status crout_add_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_scalar beta, crout_view b,
                              crout_view c)
{
    job j;
    job_start(&j, &ADD);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "C", c, WRITTEN);
    if (a.rows != b.rows || a.cols != b.cols)
        job_refuse(&j, "A is %lld x %lld, but B is %lld x %lld; a sum needs one shape", (long long)a.rows,
                   (long long)a.cols, (long long)b.rows, (long long)b.cols);
    require_shape(&j, "C", c, a.rows, a.cols);
    require_scalar(&j, "alpha", j.alpha = alpha);
    require_scalar(&j, "beta", j.beta = beta);
    j.operations = operation_count(c, c.rows, c.cols, 1) / (is_complex(c.type) ? 4 : 2);
    return run_job(context, &j);
}

crout_status crout_add(crout_context *context, crout_view a, crout_view b, crout_view c)
{
    return crout_add_scaled(context, real_scalar(1), a, real_scalar(1), b, c);
}

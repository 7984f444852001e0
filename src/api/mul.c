#include "algorithms/product.h"
#include "api/job.h"

static void run_mul(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    multiply(q, views[2], j->alpha, views[0], views[1], j->beta);
}

DEFINE_OPERATION(MUL, run_mul, cost_like_product, no_working_space, CUT_INTO_MEMBERS, STREAMED_BY_TILES);

static void run_mul_triangle(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    multiply_triangle(q, j->flags, views[2], j->alpha, views[0], views[1], j->beta);
}

DEFINE_OPERATION(MUL_TRIANGLE, run_mul_triangle, cost_like_product, no_working_space, CUT_INTO_MEMBERS,
                 STREAMED_BY_SLABS);

static void list_product(job *j, crout_scalar alpha, view a, view b, crout_scalar beta, view c, bool reads_c)
{
    job_matrix(j, "A", a, READ | UNALIASED);
    job_matrix(j, "B", b, READ | UNALIASED);
    job_matrix(j, "C", c, reads_c ? READ | WRITTEN : WRITTEN);
    if (a.cols != b.rows)
        job_refuse(j, "A is %lld x %lld, but B is %lld x %lld; B needs a row for each of A's columns",
                   (long long)a.rows, (long long)a.cols, (long long)b.rows, (long long)b.cols);
    require_shape(j, "C", c, a.rows, b.cols);
    require_scalar(j, "alpha", j->alpha = alpha);
    require_scalar(j, "beta", j->beta = beta);
    j->operations = operation_count(c, c.rows, c.cols, a.cols);
}

crout_status crout_mul_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_view b, crout_scalar beta,
                              crout_view c)
{
    job j;
    job_start(&j, &MUL);
    list_product(&j, alpha, a, b, beta, c, !scalar_equals(beta, 0));
    return run_job(context, &j);
}

crout_status crout_mul_triangle(crout_context *context, unsigned flags, crout_scalar alpha, crout_view a, crout_view b,
                                crout_scalar beta, crout_view c)
{
    job j;
    job_start(&j, &MUL_TRIANGLE);
    /* Host data goes to a GPU and back whole, so the other triangle has to be read to be kept. */
    list_product(&j, alpha, a, b, beta, c, true);
    require_square(&j, "C", c);
    require_flags(&j, flags, CROUT_LOWER | CROUT_UPPER);
    j.operations /= 2;
    return run_job(context, &j);
}

crout_status crout_mul(crout_context *context, crout_view a, crout_view b, crout_view c)
{
    return crout_mul_scaled(context, real_scalar(1), a, b, real_scalar(0), c);
}

static void run_gram(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j, (void)sink;
    gram(q, views[1], views[0]);
}

DEFINE_OPERATION(GRAM, run_gram, cost_like_product, no_working_space, CUT_INTO_MEMBERS, STREAMED_BY_SLABS);

crout_status crout_gram(crout_context *context, crout_view a, crout_view c)
{
    job j;
    job_start(&j, &GRAM);
    job_matrix(&j, "A", a, READ | UNALIASED);
    job_matrix(&j, "C", c, WRITTEN);
    require_shape(&j, "C", c, a.rows, a.rows);
    j.operations = operation_count(c, c.rows, c.cols, a.cols) / 2;
    return run_job(context, &j);
}

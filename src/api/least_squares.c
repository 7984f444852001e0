#include "algorithms/qr/least_squares.h"
#include "algorithms/product.h"
#include "algorithms/qr/qr.h"
#include "api/job.h"

/* The job's alpha is rcond. */
static void start_with_rcond(job *j, const operation *what, double rcond, view a)
{
    job_start(j, what);
    job_matrix(j, "A", a, READ);
    if (isnan(rcond))
        job_refuse(j, "rcond is NaN; give a number from 0 up, or CROUT_DEFAULT_RCOND");
    else if (smaller(a.rows, a.cols) > INT32_MAX)
        job_refuse(j, "A is %lld x %lld, but its rank must fit 32 bits", (long long)a.rows, (long long)a.cols);
    j->alpha = real_scalar(rcond);
}

/* Scratch for factoring so many copies of `a`, or of its adjoint. */
static size_t factoring_bytes(view a, int64_t count, int64_t columns)
{
    view tall = shaped(a.type, larger(a.rows, a.cols), smaller(a.rows, a.cols), count, false);
    return (size_t)count * copy_bytes(a, 1) + qr_scratch_bytes(tall, tall.cols + columns);
}

static void run_lstsq(queue *q, const job *j, const view *views, verdict_sink sink)
{
    view norms = j->operand_count - (j->reports >= 0) > 3 ? views[3] : nothing();
    solve_least_squares(q, j->alpha.re, views[0], views[1], views[2], norms, sink);
}

static size_t space_for_lstsq(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view, b = j->operands[1].view;
    return substitution_working_space(j, s, count) + factoring_bytes(a, count, b.cols) +
           (size_t)count * (2 * copy_bytes(b, 1) + copy_bytes(a, 1) / 4);
}

DEFINE_OPERATION(LSTSQ, run_lstsq, cost_like_unchecked_factoring, space_for_lstsq, CUT_INTO_GROUPS, STREAMED_BY_ROWS);

static void start_lstsq(job *j, double rcond, view a, view b, view x)
{
    start_with_rcond(j, &LSTSQ, rcond, a);
    job_matrix(j, "B", b, READ);
    job_matrix(j, "X", x, WRITTEN);
    require_rectangular_system(j, "A", a, b, x);
    j->operations = qr_operation_count(broadcast(a, x.count)) + 2 * operation_count(x, a.rows, a.cols, b.cols);
}

crout_status crout_lstsq(crout_context *context, double rcond, crout_view a, crout_view b, crout_view x,
                         crout_report *reports)
{
    job j;
    start_lstsq(&j, rcond, a, b, x);
    job_reports(&j, reports);
    return run_job(context, &j);
}

crout_status crout_lstsq_residuals(crout_context *context, double rcond, crout_view a, crout_view b, crout_view x,
                                   crout_view norms, crout_report *reports)
{
    job j;
    start_lstsq(&j, rcond, a, b, x);
    job_view(&j, "norms", norms, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "norms", norms, 1, b.cols);
    if (norms.type != (int)real_type(a.type))
        job_refuse(&j, "norms has type %s, but must be %s", crout_type_name(norms.type),
                   crout_type_name(real_type(a.type)));
    return run_job(context, &j);
}

static void run_pinv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    pseudo_invert(q, j->alpha.re, views[0], views[1], sink);
}

static size_t space_for_pinv(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view;
    int64_t k = smaller(a.rows, a.cols);
    return substitution_working_space(j, s, count) + factoring_bytes(a, count, 0) +
           2 * copy_bytes(shaped(a.type, k, k, count, false), count);
}

DEFINE_OPERATION(PINV, run_pinv, cost_like_unchecked_factoring, space_for_pinv, CUT_INTO_GROUPS, STREAMED_BY_ROWS);

crout_status crout_pinv(crout_context *context, double rcond, crout_view a, crout_view x, crout_report *reports)
{
    job j;
    start_with_rcond(&j, &PINV, rcond, a);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "X", x, a.cols, a.rows);
    j.operations = 3 * qr_operation_count(x);
    return run_job(context, &j);
}

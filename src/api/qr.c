#include "algorithms/qr/qr.h"
#include "algorithms/product.h"
#include "api/job.h"

static size_t space_for_reflectors(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view, x = result_of_job(j);
    a.count = count;
    return basic_working_space(j, s, count) +
           qr_scratch_bytes(a, larger(a.cols, j->flags & CROUT_RIGHT ? x.rows : x.cols));
}

/* Applying the reflectors of `packed` to so many columns. */
static double reflecting_operation_count(view packed, view x, int64_t columns)
{
    int64_t k = smaller(packed.rows, packed.cols);
    return operation_count(x, 2 * packed.rows - k, k, columns);
}

static void run_qr(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    qr(q, views[0], views[1], views[2], sink);
}

DEFINE_OPERATION(QR, run_qr, cost_like_unchecked_factoring, space_for_reflectors, CUT_INTO_GROUPS, STREAMED_BY_ROWS);

crout_status crout_qr(crout_context *context, crout_view a, crout_view qr, crout_view tau, crout_report *reports)
{
    job j;
    job_start(&j, &QR);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "QR", qr, WRITTEN);
    job_tau(&j, tau, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "QR", qr, a.rows, a.cols);
    j.operations = qr_operation_count(qr);
    return run_job(context, &j);
}

static void run_form(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j, (void)sink;
    form_q(q, views[0], views[1], views[2]);
}

DEFINE_OPERATION(QR_FORM, run_form, cost_like_substitution, space_for_reflectors, CUT_INTO_MEMBERS, STREAMED_BY_ROWS);

static void require_columns_of_q(job *j, view q, int64_t order)
{
    if (q.rows != order || q.cols > order)
        job_refuse(j, "Q is %lld x %lld, but must have %lld rows and no more columns", (long long)q.rows,
                   (long long)q.cols, (long long)order);
}

crout_status crout_qr_form(crout_context *context, crout_view qr, crout_view tau, crout_view q)
{
    job j;
    job_start(&j, &QR_FORM);
    job_matrix(&j, "QR", qr, READ);
    job_tau(&j, tau, READ);
    job_matrix(&j, "Q", q, WRITTEN);
    require_columns_of_q(&j, q, qr.rows);
    j.operations = reflecting_operation_count(qr, q, q.cols) * 2 / 3;
    return run_job(context, &j);
}

static void run_apply(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)sink;
    apply_q(q, j->flags, views[0], views[1], views[2], views[3]);
}

DEFINE_OPERATION(QR_APPLY, run_apply, cost_like_substitution, space_for_reflectors, CUT_INTO_MEMBERS, STREAMED_BY_ROWS);

crout_status crout_qr_apply(crout_context *context, unsigned flags, crout_view qr, crout_view tau, crout_view b,
                            crout_view x)
{
    job j;
    job_start(&j, &QR_APPLY);
    job_matrix(&j, "QR", qr, READ);
    job_tau(&j, tau, READ);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    require_flags(&j, flags, CROUT_TRANSPOSE | CROUT_CONJUGATE | CROUT_RIGHT);
    require_system(&j, "Q", shaped(qr.type, qr.rows, qr.rows, 1, false), b, x, flags & CROUT_RIGHT);
    j.operations = reflecting_operation_count(qr, x, flags & CROUT_RIGHT ? x.rows : x.cols);
    return run_job(context, &j);
}

static void run_explicit(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j;
    explicit_qr(q, views[0], views[1], views[2], sink);
}

static size_t space_for_explicit(const job *j, settings s, int64_t count)
{
    return space_for_reflectors(j, s, count) + (size_t)count * copy_bytes(j->operands[0].view, 1);
}

DEFINE_OPERATION(QR_EXPLICIT, run_explicit, cost_like_unchecked_factoring, space_for_explicit, CUT_INTO_GROUPS,
                 STREAMED_BY_ROWS);

crout_status crout_qr_explicit(crout_context *context, crout_view a, crout_view q, crout_view r, crout_report *reports)
{
    job j;
    int64_t k = smaller(a.rows, a.cols);
    job_start(&j, &QR_EXPLICIT);
    job_matrix(&j, "A", a, READ | REPLACEABLE);
    job_matrix(&j, "Q", q, WRITTEN);
    job_matrix(&j, "R", r, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "R", r, smaller(larger(r.rows, k), a.rows), a.cols);
    require_shape(&j, "Q", q, a.rows, q.cols == 0 ? 0 : r.rows);
    j.operations = qr_operation_count(a) + reflecting_operation_count(a, q, q.cols) * 2 / 3;
    return run_job(context, &j);
}

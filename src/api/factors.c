/* Kept factors. */
#include "algorithms/product.h"
#include "api/memory.h"
#include "base/error.h"
#include "base/memory.h"
#include "checking/checked.h"
#include "checking/square.h"
#include "dispatch/job.h"

/* Unless they were made under checking, only s.f has data. Otherwise s.a is a copy, for residuals. */
struct crout_factors {
    scaled_factors s;
};

enum { PLAIN_PARTS = 4, CHECKED_PARTS = 8 };

static view *part_of(scaled_factors *s, int index)
{
    view *parts[CHECKED_PARTS] = {&s->f.lu,
                                  &s->f.pivots,
                                  &s->f.order,
                                  &s->f.findings,
                                  &s->a,
                                  &s->scaling.shifts.rows,
                                  &s->scaling.shifts.cols,
                                  &s->scaling.assessments};
    return parts[index];
}

static void free_parts(scaled_factors *s)
{
    for (int i = 0; i < CHECKED_PARTS; i++)
        crout_free(*part_of(s, i));
}

static scaled_factors allocate_factors(queue *q, const job *j, view a, int parts)
{
    scaled_factors *s = &((crout_factors *)j->details)->s;
    /* Those of an attempt on the GPU, if the CPU is taking over. */
    free_parts(s);
    *s = (scaled_factors){padded(shaped_like(a)), scaling_shapes(a), factorization_shapes(q, a)};
    for (int i = 0; i < parts && queue_ok(q); i++) {
        crout_status status = allocate_view(q->device, part_of(s, i));
        if (status != CROUT_OK)
            queue_fail(q, status, "%s, to keep the factors", crout_last_error());
    }
    return *s;
}

void crout_factors_free(crout_factors *factors)
{
    if (!factors)
        return;
    free_parts(&factors->s);
    host_release(factors);
}

static crout_status make_factors(crout_context *context, job *j, crout_factors **factors)
{
    if (!factors)
        return fail(CROUT_BAD_ARGUMENT, "factors is NULL; pass the address of a crout_factors pointer");
    j->details = *factors = host_allocate_zeroed(sizeof **factors);
    crout_status status = *factors ? run_job(context, j) : fail(CROUT_NO_MEMORY, "not enough host memory for factors");
    if (status >= CROUT_BAD_ARGUMENT) {
        crout_factors_free(*factors);
        *factors = NULL;
    }
    return status;
}

static void run_factor(queue *q, const job *j, const view *views, verdict_sink sink)
{
    if (is_checked(q, views[0])) {
        scaled_factors s = allocate_factors(q, j, views[0], CHECKED_PARTS);
        copy(q, s.a, views[0]);
        factor_checked(q, s, sink);
        return;
    }
    factorization f = allocate_factors(q, j, views[0], PLAIN_PARTS).f;
    copy(q, f.lu, views[0]);
    factorize(q, f, BOTH_FACTORS);
    conclude(q, f.findings, nothing(), sink);
}

crout_status crout_factor(crout_context *context, crout_view a, crout_factors **factors, crout_report *reports)
{
    job j;
    job_start(&j, OPERATION_FACTORS, run_factor);
    job_matrix(&j, "A", a, READ);
    require_square(&j, "A", a);
    job_reports(&j, reports);
    j.operations = lu_operation_count(a);
    return make_factors(context, &j, factors);
}

static void run_from_lu(queue *q, const job *j, const view *views, verdict_sink sink)
{
    factorization f = allocate_factors(q, j, views[0], PLAIN_PARTS).f;
    copy(q, f.lu, views[0]);
    copy(q, f.pivots, views[1]);
    examine_factors(q, f);
    conclude(q, f.findings, nothing(), sink);
}

crout_status crout_factors_from_lu(crout_context *context, crout_view lu, crout_view pivots, crout_factors **factors,
                                   crout_report *reports)
{
    job j;
    job_start(&j, OPERATION_FACTORS, run_from_lu);
    job_matrix(&j, "LU", lu, READ);
    require_square(&j, "LU", lu);
    job_pivots(&j, pivots, READ);
    job_reports(&j, reports);
    return make_factors(context, &j, factors);
}

/* The factors become the first operand, which settles the type, the count and the device. Returns their matrix. */
static view start_with_factors(job *j, job_function *function, const crout_factors *factors)
{
    job_start(j, OPERATION_FACTORS, function);
    if (!factors)
        job_refuse(j, "factors is NULL");
    view packed = factors ? factors->s.f.lu : nothing();
    job_matrix(j, "the factored matrix", packed, READ | KEPT);
    j->device = packed.device;
    j->details = (void *)factors;
    return packed;
}

static scaled_factors kept(const job *j)
{
    return ((const crout_factors *)j->details)->s;
}

static void run_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    if (kept(j).a.data)
        solve_with_scaled(q, kept(j), j->flags, views[1], views[2], sink);
    else
        solve_factored(q, kept(j).f, j->flags, views[1], views[2], sink);
}

crout_status crout_factors_solve(crout_context *context, unsigned flags, const crout_factors *factors, crout_view b,
                                 crout_view x, crout_report *reports)
{
    job j;
    view a = start_with_factors(&j, run_solve, factors);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_flags(&j, flags, CROUT_TRANSPOSE | CROUT_CONJUGATE);
    require_system(&j, j.operands[0].name, a, b, x, false);
    j.operations = operation_count(x, x.rows, x.rows, x.cols);
    return run_job(context, &j);
}

static void run_inv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    if (kept(j).a.data)
        invert_with_scaled(q, kept(j), views[1], sink);
    else
        invert_factored(q, kept(j).f, views[1], sink);
}

crout_status crout_factors_inv(crout_context *context, const crout_factors *factors, crout_view x,
                               crout_report *reports)
{
    job j;
    view a = start_with_factors(&j, run_inv, factors);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_shape(&j, "X", x, a.rows, a.cols);
    j.operations = 2 * lu_operation_count(x);
    return run_job(context, &j);
}

static void run_det(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant_sink out = {.form = DETERMINANT_SPLIT, .data = views[1].data};
    if (kept(j).a.data)
        determinant_of_scaled(q, kept(j), out, sink);
    else
        determinant_factored(q, kept(j).f, out, sink);
}

crout_status crout_factors_det(crout_context *context, const crout_factors *factors, crout_determinant *determinants,
                               crout_report *reports)
{
    job j;
    start_with_factors(&j, run_det, factors);
    job_records(&j, "determinants", determinants, sizeof *determinants);
    job_reports(&j, reports);
    j.singular_is_fine = true;
    return run_job(context, &j);
}

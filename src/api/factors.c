/* Kept factors. */
#include "algorithms/product.h"
#include "algorithms/square.h"
#include "api/job.h"
#include "api/memory.h"
#include "base/error.h"
#include "base/memory.h"

struct crout_factors {
    factorization f;
};

static void allocate_factors(queue *q, factorization *f, view a)
{
    *f = factorization_shapes(q, a);
    view *parts[] = {&f->lu, &f->pivots, &f->order, &f->findings};
    for (size_t i = 0; i < sizeof parts / sizeof(view *) && queue_ok(q); i++) {
        crout_status status = allocate_view(q->device, parts[i]);
        if (status != CROUT_OK)
            queue_fail(q, status, "%s, to keep the factors", crout_last_error());
    }
}

void crout_factors_free(crout_factors *factors)
{
    if (!factors)
        return;
    crout_free(factors->f.lu);
    crout_free(factors->f.pivots);
    crout_free(factors->f.order);
    crout_free(factors->f.findings);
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
    factorization *f = &((crout_factors *)j->details)->f;
    allocate_factors(q, f, views[0]);
    copy(q, f->lu, views[0]);
    factorize(q, *f, BOTH_FACTORS);
    conclude(q, f->findings, nothing(), sink);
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
    factorization *f = &((crout_factors *)j->details)->f;
    allocate_factors(q, f, views[0]);
    copy(q, f->lu, views[0]);
    copy(q, f->pivots, views[1]);
    examine_factors(q, *f);
    conclude(q, f->findings, nothing(), sink);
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
    view packed = factors ? factors->f.lu : nothing();
    job_matrix(j, "the factored matrix", packed, READ | KEPT);
    j->device = packed.device;
    j->details = (void *)factors;
    return packed;
}

static factorization kept(const job *j)
{
    return ((const crout_factors *)j->details)->f;
}

static void run_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    solve_factored(q, kept(j), j->flags, views[1], views[2], sink);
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
    invert_factored(q, kept(j), views[1], sink);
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
    determinant_factored(q, kept(j), (determinant_sink){.form = DETERMINANT_SPLIT, .data = views[1].data}, sink);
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

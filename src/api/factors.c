/* Factors that are kept for later solves, inverses and determinants. */
#include "api/factors.h"

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/lu/lu.h"
#include "algorithms/product.h"
#include "algorithms/qr/least_squares.h"
#include "algorithms/qr/qr.h"
#include "api/host_copies.h"
#include "api/memory.h"
#include "base/error.h"
#include "base/memory.h"

typedef struct owned_view {
    view memory;
    uint64_t allocation_id; /* on a GPU */
    struct owned_view *next;
} owned_view;

static view take_owned(queue *q, view shape, void *owner)
{
    crout_factors *factors = owner;
    if (!queue_ok(q))
        return nothing();
    owned_view *made = host_allocate(sizeof *made);
    crout_status status = made ? allocate_view(q->device, &shape) : fail(CROUT_NO_MEMORY, "not enough host memory");
    if (status != CROUT_OK) {
        host_release(made);
        queue_fail(q, status, "%s, to keep the factors", crout_last_error());
        return nothing();
    }
    *made = (owned_view){shape, shape.device == CROUT_CPU ? 0 : cuda_allocation_id(shape.data), factors->owned};
    factors->owned = made;
    return shape;
}

/* After cudaDeviceReset the address may be someone else's. */
static bool is_lost(const owned_view *owned)
{
    return owned->memory.device != CROUT_CPU && !cuda_is_still_allocated(owned->memory.data, owned->allocation_id);
}

static void free_owned(crout_factors *factors)
{
    while (factors->owned) {
        owned_view *first = factors->owned;
        factors->owned = first->next;
        if (!is_lost(first))
            crout_free(first->memory);
        host_release(first);
    }
}

crout_status require_not_lost(const crout_factors *factors)
{
    /* In a forked child, run_job has the better sentence. */
    if (factors->owned && is_lost(factors->owned) && cuda_started())
        return fail(CROUT_BAD_ARGUMENT, "the factors were lost when GPU %d was reset; factor the matrix again",
                    factors->kept.f.packed.device);
    return CROUT_OK;
}

/* When the CPU starts a job again that failed on the GPU, the handle still has the memory of that attempt. */
allocator start_allocating(crout_factors *factors)
{
    free_owned(factors);
    return (allocator){take_owned, factors};
}

void crout_factors_free(crout_factors *factors)
{
    if (!factors)
        return;
    free_owned(factors);
    host_release(factors);
}

crout_status make_factors(crout_context *context, job *j, crout_factors **factors)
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

/* Under checking, a copy of A is kept beside the factors. */
size_t space_for_making(const job *j, settings s, int64_t count)
{
    return factoring_working_space(j, s, count) + (s.check ? (size_t)count * copy_bytes(j->operands[0].view, 1) : 0);
}

static void run_factor(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept = factor_to_keep(q, &lu_factorization, views[0], start_allocating(made), sink);
}

DEFINE_OPERATION(FACTOR, run_factor, cost_like_factoring, space_for_making, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factor(crout_context *context, crout_view a, crout_factors **factors, crout_report *reports)
{
    job j;
    job_start(&j, &FACTOR);
    job_matrix(&j, "A", a, READ);
    require_square(&j, "A", a);
    job_reports(&j, reports);
    j.operations = lu_operation_count(a);
    return make_factors(context, &j, factors);
}

static void run_from_lu(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept = keep_unchecked(q, copy_lu(q, views[0], views[1], start_allocating(made)), sink);
}

DEFINE_OPERATION(FACTORS_FROM_LU, run_from_lu, cost_like_factoring, space_for_making, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factors_from_lu(crout_context *context, crout_view lu, crout_view pivots, crout_factors **factors,
                                   crout_report *reports)
{
    job j;
    job_start(&j, &FACTORS_FROM_LU);
    job_matrix(&j, "LU", lu, READ);
    require_square(&j, "LU", lu);
    job_pivots(&j, pivots, READ);
    job_reports(&j, reports);
    return make_factors(context, &j, factors);
}

static void run_factor_spd(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept = factor_to_keep(q, &cholesky_factorization, lower_form(j, views[0]), start_allocating(made), sink);
}

DEFINE_OPERATION(FACTOR_SPD, run_factor_spd, cost_like_factoring, space_for_making, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factor_spd(crout_context *context, unsigned flags, crout_view a, crout_factors **factors,
                              crout_report *reports)
{
    job j;
    job_start(&j, &FACTOR_SPD);
    job_triangle(&j, "A", a, flags, READ);
    job_reports(&j, reports);
    j.operations = cholesky_operation_count(a);
    return make_factors(context, &j, factors);
}

static void run_from_cholesky(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept =
        keep_unchecked(q, copy_cholesky(q, lower_form(j, views[0]), INSPECT_LOWER, start_allocating(made)), sink);
}

DEFINE_OPERATION(FACTORS_FROM_CHOLESKY, run_from_cholesky, cost_like_factoring, space_for_making, NEVER_CUT,
                 STREAMED_BY_SLABS);

crout_status crout_factors_from_cholesky(crout_context *context, unsigned flags, crout_view factor,
                                         crout_factors **factors, crout_report *reports)
{
    job j;
    job_start(&j, &FACTORS_FROM_CHOLESKY);
    job_triangle(&j, "the factor", factor, flags, READ);
    job_reports(&j, reports);
    return make_factors(context, &j, factors);
}

static void run_factor_qr(queue *q, const job *j, const view *views, verdict_sink sink)
{
    crout_factors *made = j->details;
    made->kept = views[0].rows == views[0].cols
                     ? factor_to_keep(q, &qr_factorization, views[0], start_allocating(made), sink)
                     : (scaled_factors){.f = factor_tall(q, views[0], start_allocating(made), sink)};
}

size_t space_for_making_qr(const job *j, settings s, int64_t count)
{
    view a = j->operands[0].view;
    return space_for_making(j, s, count) + qr_scratch_bytes(a, a.cols) + copy_bytes(row_range(a, 0, a.cols), count);
}

DEFINE_OPERATION(FACTOR_QR, run_factor_qr, cost_like_factoring, space_for_making_qr, NEVER_CUT, STREAMED_BY_ROWS);

crout_status crout_factor_qr(crout_context *context, crout_view a, crout_factors **factors, crout_report *reports)
{
    job j;
    job_start(&j, &FACTOR_QR);
    job_matrix(&j, "A", a, READ);
    if (a.rows < a.cols)
        job_refuse(
            &j,
            "A is %lld x %lld, but must not be wider than tall; factor its transpose, and solve with CROUT_TRANSPOSE",
            (long long)a.rows, (long long)a.cols);
    job_reports(&j, reports);
    j.operations = qr_operation_count(a);
    return make_factors(context, &j, factors);
}

/* The factors become the first operand, which settles the type, the count and the device. Returns their matrix. */
static view start_with_factors(job *j, const operation *what, const crout_factors *factors)
{
    job_start(j, what);
    if (!factors)
        job_refuse(j, "factors is NULL");
    view packed = factors ? factors->kept.f.packed : nothing();
    job_matrix(j, "the factored matrix", packed, READ | KEPT);
    j->device = packed.device;
    j->follows_data = true;
    j->details = (void *)factors;
    return packed;
}

static crout_status run_with_factors(crout_context *context, job *j)
{
    const crout_factors *factors = j->details;
    if (!job_ok(j))
        return j->status;
    if (j->device == CROUT_CPU)
        return run_on_host_copies(context, j);
    crout_status status = require_not_lost(factors);
    return status == CROUT_OK ? run_job(context, j) : status;
}

static scaled_factors kept(const job *j)
{
    return ((const crout_factors *)j->details)->kept;
}

static size_t space_for_using(const job *j, settings s, int64_t count)
{
    view a = broadcast(j->operands[0].view, count);
    int64_t columns = result_of_job(j).cols;
    size_t for_q = qr_scratch_bytes(a, columns) + copy_bytes(shaped(a.type, a.rows, columns, count, false), count);
    return substitution_working_space(j, s, count) + refining_bytes(j, s, count) +
           (kept(j).f.method == &qr_factorization ? for_q : 0);
}

static void run_solve(queue *q, const job *j, const view *views, verdict_sink sink)
{
    if (views[0].rows == views[0].cols)
        solve_with_kept(q, kept(j), j->flags, views[1], views[2], sink);
    else
        solve_with_tall(q, kept(j).f, j->flags, views[1], views[2], sink);
}

DEFINE_OPERATION(FACTORS_SOLVE, run_solve, cost_like_factoring, space_for_using, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factors_solve(crout_context *context, unsigned flags, const crout_factors *factors, crout_view b,
                                 crout_view x, crout_report *reports)
{
    job j;
    view a = start_with_factors(&j, &FACTORS_SOLVE, factors);
    job_matrix(&j, "B", b, READ | REPLACEABLE);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_flags(&j, flags, CROUT_TRANSPOSE | CROUT_CONJUGATE);
    if (flags & CROUT_TRANSPOSE && a.rows != a.cols)
        require_rectangular_system(&j, "the transpose of the factored matrix", transposed(a), b, x);
    else
        require_rectangular_system(&j, j.operands[0].name, a, b, x);
    j.operations = operation_count(x, a.rows, a.cols, x.cols);
    return run_with_factors(context, &j);
}

static void run_inv(queue *q, const job *j, const view *views, verdict_sink sink)
{
    invert_with_kept(q, kept(j), views[1], sink);
}

DEFINE_OPERATION(FACTORS_INV, run_inv, cost_like_factoring, space_for_using, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factors_inv(crout_context *context, const crout_factors *factors, crout_view x,
                               crout_report *reports)
{
    job j;
    view a = start_with_factors(&j, &FACTORS_INV, factors);
    job_matrix(&j, "X", x, WRITTEN);
    job_reports(&j, reports);
    require_square(&j, j.operands[0].name, a);
    require_shape(&j, "X", x, a.rows, a.cols);
    bool is_hermitian = factors && factors->kept.f.method->is_hermitian;
    j.operations = 2 * (is_hermitian ? cholesky_operation_count(x) : lu_operation_count(x));
    return run_with_factors(context, &j);
}

static void run_det(queue *q, const job *j, const view *views, verdict_sink sink)
{
    determinant_sink out = {.form = DETERMINANT_SPLIT, .data = views[1].data};
    determinant_of_kept(q, kept(j), out, sink);
}

DEFINE_OPERATION(FACTORS_DET, run_det, cost_like_factoring, space_for_using, NEVER_CUT, STREAMED_BY_SLABS);

crout_status crout_factors_det(crout_context *context, const crout_factors *factors, crout_determinant *determinants,
                               crout_report *reports)
{
    job j;
    view a = start_with_factors(&j, &FACTORS_DET, factors);
    require_square(&j, j.operands[0].name, a);
    job_records(&j, "determinants", determinants, sizeof *determinants);
    job_reports(&j, reports);
    j.singular_is_fine = true;
    return run_with_factors(context, &j);
}

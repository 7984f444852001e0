/* crout_det_exact is two jobs, since the bounds decide the size of the second, and then the remainders on the host. */
#include "algorithms/exact/exact.h"
#include "algorithms/lu/lu.h"
#include "api/job.h"
#include "base/error.h"
#include "base/fp_mode.h"
#include "base/memory.h"
#include "cpu/threads.h"

#include <stdio.h>
#include <string.h>

static void run_bounds(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j, (void)sink;
    hadamard_bounds(q, views[0], views[1]);
}

DEFINE_OPERATION(BOUNDS, run_bounds, cost_like_product, no_working_space, CUT_INTO_GROUPS, NEVER_STREAMED);

static void run_residues(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j, (void)sink;
    determinant_residues(q, views[0], views[1], views[2]);
}

/* One working matrix is enough, and more are taken if they can be had. */
static size_t space_for_residues(const job *j, settings s, int64_t count)
{
    (void)s, (void)count;
    view a = j->operands[0].view;
    return SLOT_STEP + copy_bytes(shaped(CROUT_F64, a.rows, a.cols, 1, true), 1);
}

DEFINE_OPERATION(RESIDUES, run_residues, cost_like_modular_factoring, space_for_residues, CUT_INTO_GROUPS,
                 NEVER_STREAMED);

static void start_exact(job *j, const operation *what, view a)
{
    job_start(j, what);
    job_view(j, "A", a, READ);
    require_square(j, "A", a);
    if (is_complex(a.type))
        job_refuse(j, "A has type %s, but an exact determinant needs integers", crout_type_name(a.type));
    else if (a.rows > CROUT_MAX_EXACT_ORDER)
        job_refuse(j,
                   "A is %lld x %lld, but exact determinants end at an order of %d: the work grows with its fourth "
                   "power, and the primes that keep such sums exact begin to run out",
                   (long long)a.rows, (long long)a.cols, CROUT_MAX_EXACT_ORDER);
}

static crout_status refuse_entry(crout_context *context, view a, int64_t member, int64_t index)
{
    double value = 0;
    int64_t row = index / a.cols, col = index % a.cols;
    crout_status status =
        crout_copy(context, members(block(a, row, col, 1, 1), member, 1), crout_by_rows(&value, 1, 1));
    char name[64] = "A";
    if (a.count > 1)
        (void)snprintf(name, sizeof name, "member %lld of A", (long long)member);
    return status != CROUT_OK
               ? status
               : fail(CROUT_BAD_ARGUMENT, "%s has %.*g in row %lld, column %lld, counted from 0, which %s", name,
                      a.type == CROUT_F32 ? 9 : 17, value, (long long)row, (long long)col,
                      isfinite(value) && value == trunc(value) ? "is too large for a 64-bit integer"
                                                               : "is not an integer");
}

/* Finds the largest of the members' bounds, and refuses the first entry that isn't whole. */
static crout_status find_bound(crout_context *context, view a, hadamard_bound *bounds, int64_t *log_bound)
{
    job j;
    start_exact(&j, &BOUNDS, a);
    j.follows_data = true;
    job_view(&j, "bounds", crout_batch(crout_view_by_rows(bounds, CROUT_I64, 0, 3, 1), a.count), WRITTEN);
    crout_status status = run_job(context, &j);
    for (int64_t member = 0; member < a.count && status == CROUT_OK; member++) {
        if (bounds[member].first_bad)
            return refuse_entry(context, a, member, a.rows * a.cols - bounds[member].first_bad);
        *log_bound = larger(*log_bound, smaller(bounds[member].by_lines[0], bounds[member].by_lines[1]));
    }
    return status;
}

static crout_status find_residues(crout_context *context, view a, prime_basis basis, int32_t *residues)
{
    job j;
    start_exact(&j, &RESIDUES, a);
    job_view(&j, "moduli", crout_view_by_rows(basis.moduli, CROUT_I64, 0, basis.count, 2), READ);
    job_view(&j, "residues", crout_batch(crout_by_rows(residues, basis.count, 1), a.count), WRITTEN);
    j.operations = lu_operation_count(a) * (double)basis.count;
    return run_job(context, &j);
}

typedef struct rebuilding {
    prime_basis basis;
    int32_t *residues;
    crout_integer *determinants;
    atomic_bool *is_short_of_memory;
} rebuilding;

static void rebuild_members(const void *data, piece p)
{
    const rebuilding *r = data;
    for (int64_t member = p.member; member < p.member + p.count; member++)
        if (!integer_from_residues(r->basis, r->residues + member * r->basis.count, &r->determinants[member]))
            atomic_store(r->is_short_of_memory, true);
}

static crout_status rebuild(crout_context *context, rebuilding r, int64_t count)
{
    queue *cpu = NULL;
    (void)context_enter(context, CROUT_CPU, &cpu);
    cpu->progress = context->listener;
    cpu->progress.total = cpu->progress.done = 1;
    piece_work work = {rebuild_members, CUT_NOWHERE, 50 + 3 * (double)(r.basis.count * r.basis.count), 0};
    run_pieces(cpu, shaped(CROUT_I32, 1, 1, count, false), work, &r);
    if (atomic_load(r.is_short_of_memory))
        queue_fail(cpu, CROUT_NO_MEMORY, "not enough host memory for the determinants' limbs");
    return context_leave(cpu);
}

static crout_status lack_memory(void)
{
    return fail(CROUT_NO_MEMORY, "not enough host memory for the primes and residues of exact determinants");
}

static crout_status find_determinants(crout_context *context, view a, crout_integer *determinants)
{
    int64_t log_bound = 0;
    hadamard_bound *bounds = host_allocate((size_t)a.count * sizeof *bounds);
    crout_status status = bounds ? find_bound(context, a, bounds, &log_bound) : lack_memory();
    host_release(bounds);
    if (status != CROUT_OK)
        return status;
    prime_basis basis;
    if (!choose_primes(a.rows, log_bound, &basis))
        return lack_memory();
    int32_t *residues = host_allocate((size_t)(a.count * basis.count) * sizeof *residues);
    status = residues ? find_residues(context, a, basis, residues) : lack_memory();
    atomic_bool is_short_of_memory = false;
    if (status == CROUT_OK)
        status = rebuild(context, (rebuilding){basis, residues, determinants, &is_short_of_memory}, a.count);
    host_release(residues);
    free_primes(basis);
    return status;
}

crout_status crout_det_exact(crout_context *context, crout_view a, crout_integer *determinants)
{
    job j;
    start_exact(&j, NULL, a);
    if (job_ok(&j) && !determinants && a.count > 0)
        job_refuse(&j, "determinants is NULL");
    if (!job_ok(&j) || a.count == 0)
        return j.status;
    memset(determinants, 0, (size_t)a.count * sizeof *determinants);
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    fp_mode callers = use_default_fp_mode();
    crout_status status = find_determinants(context, a, determinants);
    restore_fp_mode(callers);
    if (status != CROUT_OK)
        crout_integers_free(determinants, a.count);
    return status;
}

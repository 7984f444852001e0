#include "cpu/small.h"

#include "cpu/kernels.h"
#include "cpu/threads.h"

enum { TASKS_A_THREAD = 8, MAX_PACK_BYTES = 128 };

typedef struct small_run {
    const small_job *job;
    small_kernel *kernel;
    int64_t members_a_task;
    int64_t operations_a_member; /* or 0, if the kernel counts them */
    workspaces spaces;
} small_run;

static void run_members(const void *data, int64_t task, int thread)
{
    const small_run *run = data;
    int64_t first = task * run->members_a_task, end = smaller(first + run->members_a_task, run->job->a->count);
    run->kernel(run->job, first, end, workspace_of(run->spaces, thread));
    (void)should_stop_after((end - first) * run->operations_a_member);
}

/* The real operations for one member, as the entry points count them. */
static double operations_of(const small_job *job)
{
    double rows = (double)job->a->rows, cols = (double)job->a->cols, k = fmin(rows, cols);
    double cost = multiply_add_cost(job->a->type), factoring = cost * k * k * (fmax(rows, cols) / 2 - k / 6);
    factoring /= job->is_definite ? 2 : 1;
    double product = job->b ? cost * rows * cols * (double)job->b->cols : 0;
    switch (job->operation) {
    case SMALL_SOLVE_FACTORED:
    case SMALL_MULTIPLY: return product;
    case SMALL_TRSM: return product / 2;
    case SMALL_FACTOR:
    case SMALL_DETERMINANT: return factoring;
    case SMALL_SOLVE: return factoring + product;
    case SMALL_INVERT: return 3 * factoring;
    case SMALL_QR: return 2 * factoring;
    case SMALL_APPLY_Q: return product;
    }
    return 0;
}

static bool suits_lanes(const small_job *job, int64_t edge)
{
    if (job->operation == SMALL_MULTIPLY)
        return job->a->count > 1 && edge <= MAX_PRODUCT_EDGE_IN_LANES;
    return (job->a->count > 1 || job->check) && edge <= MAX_EDGE_IN_LANES;
}

static bool suits_one_by_one(const small_job *job, int64_t edge)
{
    /* One matrix for many right-hand sides is better factored once. */
    bool repeats_work = job->operation == SMALL_SOLVE && job->a->count > 1 && job->a->batch_stride == 0;
    return !job->check && !job->is_definite && !job->tau && !repeats_work && edge <= MAX_EDGE_ONE_BY_ONE;
}

static bool run_small(queue *q, const small_job *job)
{
    const view *a = job->a;
    int64_t edge = larger(larger(a->rows, a->cols), job->b ? job->b->cols : 0);
    bool in_lanes = suits_lanes(job, edge);
    if (!in_lanes && !suits_one_by_one(job, edge))
        return false;

    int64_t square = (edge + 2) * (edge + 2), group = in_lanes ? MAX_LANES : 1;
    int64_t bytes =
        in_lanes ? square * MAX_GRIDS * MAX_PACK_BYTES : WORKSPACE_BYTES + 2 * square * entry_bytes(a->type);
    int64_t depth = job->factors ? job->b->cols : edge;
    double a_member = (double)(square * (depth + 16)) * nanoseconds_a_multiply_add(a->type);
    int threads = a->count > group ? threads_for(a_member * (double)a->count) : 1, mark = scratch_mark(q);
    const kernels *k = kernels_for(a->type);
    small_run run = {job, in_lanes ? k->run_in_lanes : k->run_one_by_one, a->count, 0,
                     take_workspaces(q, threads, (size_t)bytes)};
    if (queue_ok(q) && a_member * (double)a->count < MIN_WATCHED_NANOSECONDS) {
        run_members(&run, 0, 0);
    } else {
        int64_t share = divide_up(a->count, (int64_t)threads * TASKS_A_THREAD);
        run.members_a_task = round_up(smaller(share, 1 + (int64_t)(MAX_TASK_NANOSECONDS / a_member)), group);
        run.operations_a_member = in_lanes || edge <= MAX_UNCOUNTED_EDGE ? (int64_t)operations_of(job) : 0;
        run_watched_tasks(q, threads, divide_up(a->count, run.members_a_task), run_members, &run);
    }
    scratch_release(q, mark);
    return true;
}

bool multiply_small(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    return run_small(q, &(small_job){SMALL_MULTIPLY, &a, &b, &c, .alpha = alpha, .beta = beta});
}

bool trsm_small(queue *q, view lower, bool unit, scalar alpha, view b, view x, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_TRSM, &lower, &b, &x, .alpha = alpha, .unit = unit, .sink = &sink});
}

bool lu_small(queue *q, view a, view lu, view pivots, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_FACTOR, &a, .out = &lu, .pivots = &pivots, .sink = &sink});
}

bool solve_small(queue *q, view a, view b, view x, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_SOLVE, &a, &b, &x, .check = q->settings.check, .sink = &sink});
}

bool solve_factored_small(queue *q, const triangle_pair *factors, view b, view x, verdict_sink sink)
{
    return run_small(q,
                     &(small_job){SMALL_SOLVE_FACTORED, &factors->packed, &b, &x, .factors = factors, .sink = &sink});
}

bool invert_small(queue *q, view a, view x, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_INVERT, &a, .out = &x, .check = q->settings.check, .sink = &sink});
}

bool determinant_small(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_DETERMINANT, &a, .check = q->settings.check, .sink = &sink,
                                     .determinants = &determinants});
}

bool cholesky_small(queue *q, view a, view l, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_FACTOR, &a, .out = &l, .is_definite = true, .sink = &sink});
}

bool solve_definite_small(queue *q, view a, view b, view x, verdict_sink sink)
{
    return run_small(
        q, &(small_job){SMALL_SOLVE, &a, &b, &x, .check = q->settings.check, .is_definite = true, .sink = &sink});
}

bool invert_definite_small(queue *q, view a, view x, verdict_sink sink)
{
    return run_small(
        q, &(small_job){SMALL_INVERT, &a, .out = &x, .check = q->settings.check, .is_definite = true, .sink = &sink});
}

bool determinant_definite_small(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_DETERMINANT, &a, .check = q->settings.check, .is_definite = true,
                                     .sink = &sink, .determinants = &determinants});
}

bool qr_in_lanes(queue *q, view a, view packed, view tau, verdict_sink sink)
{
    return run_small(q, &(small_job){SMALL_QR, &a, .out = &packed, .tau = &tau, .sink = &sink});
}

bool apply_q_in_lanes(queue *q, view packed, view tau, bool adjoint, view b, view x)
{
    return run_small(q, &(small_job){SMALL_APPLY_Q, &packed, &b, &x, .tau = &tau, .by_adjoint = adjoint});
}

#include "cpu/small.h"

#include "cpu/kernels.h"
#include "cpu/threads.h"

/* Beyond these sizes a matrix at a time is faster: a group outgrows the cache, and a lone matrix wastes the lanes. */
enum { LARGEST_IN_BATCH = 32, LARGEST_ALONE = 10, LARGEST_PRODUCT = 6 };

enum { TASKS_A_THREAD = 8 };

typedef struct small_run {
    const small_job *job;
    int64_t members_a_task;
    workspaces spaces;
} small_run;

static void run_members(const void *data, int64_t task, int thread)
{
    const small_run *run = data;
    int64_t first = task * run->members_a_task, end = smaller(first + run->members_a_task, run->job->a->count);
    kernels_for(run->job->a->type)->run_small(run->job, first, end, workspace_of(run->spaces, thread));
}

static bool run_small(queue *q, const small_job *job)
{
    const view *a = job->a;
    int64_t edge = larger(larger(a->rows, a->cols), job->b ? job->b->cols : 0);
    int64_t limit = job->operation == SMALL_MULTIPLY ? LARGEST_PRODUCT
                    : a->count == 1                  ? LARGEST_ALONE
                                                     : LARGEST_IN_BATCH;
    if (edge > limit)
        return false;

    double a_member = (double)(edge * edge * (edge + 32) * entry_bytes(a->type)) / 200;
    int threads = a->count > MOST_LANES ? threads_for(a_member * (double)a->count) : 1, mark = scratch_mark(q);
    int64_t tasks = threads == 1 ? 1 : (int64_t)threads * TASKS_A_THREAD;
    small_run run = {job, round_up(divide_up(a->count, tasks), MOST_LANES),
                     take_workspaces(q, threads, small_workspace_bytes(edge))};
    if (queue_ok(q))
        run_tasks(threads, divide_up(a->count, run.members_a_task), run_members, &run);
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
    return run_small(q, &(small_job){SMALL_LU, &a, .out = &lu, .pivots = &pivots, .sink = &sink});
}

bool solve_small(queue *q, view a, view b, view x, verdict_sink sink)
{
    return !q->settings.check &&
           run_small(q, &(small_job){SMALL_SOLVE, &a, &b, &x, .check = q->settings.check, .sink = &sink});
}

bool invert_small(queue *q, view a, view x, verdict_sink sink)
{
    return !q->settings.check &&
           run_small(q, &(small_job){SMALL_INVERT, &a, .out = &x, .check = q->settings.check, .sink = &sink});
}

bool determinant_small(queue *q, view a, determinant_sink determinants, verdict_sink sink)
{
    return !q->settings.check && run_small(q, &(small_job){SMALL_DETERMINANT, &a, .check = q->settings.check,
                                                           .sink = &sink, .determinants = &determinants});
}

/* The CPU's primitives for checks, and its tasks, for which a block is one thread. */
#include "cpu/primitives.h"
#include "checking/device/perform.h"
#include "cpu/checks/checks.h"

TASK_FUNCTION int64_t thread_rank(void)
{
    return 0;
}

TASK_FUNCTION int64_t thread_count(void)
{
    return 1;
}

TASK_FUNCTION double block_max(double mine)
{
    return mine;
}

TASK_FUNCTION double block_sum(double mine)
{
    return mine;
}

TASK_FUNCTION void clear_flag(int32_t *flag)
{
    __atomic_store_n(flag, 0, __ATOMIC_RELAXED);
}

static void perform_piece(const void *t, piece p)
{
    for (int64_t member = p.member; member < p.member + p.count; member++)
        for (int64_t col = p.col; col < p.col + p.cols; col++)
            perform_task(t, col, member);
}

static void run(queue *q, const task *t)
{
    run_pieces(q, t->extent, (piece_work){perform_piece, CUT_COLUMNS, 5, 0}, t);
}

const check_primitives cpu_checks = {
    .inspect = cpu_inspect,
    .conclude = cpu_conclude,
    .determinant = cpu_determinant,
    .measure_runs = cpu_measure_runs,
    .reduce_rows = cpu_reduce_rows,
    .rescale = cpu_rescale,
    .residual = cpu_residual,
    .run = run,
};

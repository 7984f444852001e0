/* The CPU's primitives for checks, and its tasks, for which a team is one thread. */
#include "checking/device/perform.h"
#include "cpu/checks/checks.h"
#include "cpu/primitives.h"

TEAM_FUNCTION int64_t team_rank(void)
{
    return 0;
}

TEAM_FUNCTION int64_t team_size(void)
{
    return 1;
}

TEAM_FUNCTION double team_worst(double mine)
{
    return mine;
}

TEAM_FUNCTION double team_sum(double mine)
{
    return mine;
}

TEAM_FUNCTION void team_clear(int32_t *flag)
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
    .survey = cpu_survey,
    .rescale = cpu_rescale,
    .residual = cpu_residual,
    .run = run,
};

/* The GPU's primitives for triangular solves. */
#include "cuda/primitives.h"
#include "backend/scratch_limits.h"
#include "cuda/batched/small.h"
#include "cuda/runtime/stream.h"
#include "cuda/trsm/launchers.h"

static int64_t leaf_size(queue *q, int type)
{
    (void)q;
    return solve_leaf_size(type);
}

static void solve_leaf(queue *q, view lower, bool unit, view b)
{
    view none = col_range(b, 0, 0);
    cuda_check(q, launch_solve_leaf(cuda_target(q), lower, unit, none, none, b), "solving with a triangle");
}

/* Whether one launch beats recursion for solving with these right-hand sides. */
static bool solve_in_one_launch(const launch_target *target, view b)
{
    int64_t leaf = solve_leaf_size(b.type);
    /* Each group of columns reads the whole triangle, so many of them are better served by products. */
    return b.count == 1 && b.rows > 2 * leaf &&
           (b.cols <= CHAIN_GROUP_COLS ||
            (b.cols <= MAX_COPIED_SOLVE_COLUMNS &&
             divide_up(b.rows, leaf) * divide_up(b.cols, CHAIN_GROUP_COLS) <= 2 * target->multiprocessors));
}

static bool substitute(queue *q, view lower, bool unit, view b)
{
    if (!solve_in_one_launch(cuda_target(q), b))
        return b.count > 1 && cuda_small_substitute(q, lower, unit, b);
    int mark = scratch_mark(q);
    view mailbox = scratch_view(q, shaped(CROUT_I32, (b.rows * b.cols + 1) * entry_bytes(b.type) / 4, 1, 1, false));
    if (queue_ok(q))
        cuda_elementwise.fill(q, mailbox, real_scalar(-1));
    if (queue_ok(q))
        cuda_check(q, launch_solve_chain(cuda_target(q), lower, unit, b, mailbox.data, q->skip),
                   "solving with a triangle");
    scratch_release(q, mark);
    return true;
}

const trsm_primitives cuda_trsm = {
    .leaf_size = leaf_size,
    .solve_leaf = solve_leaf,
    .fast_substitute = substitute,
    .fast_trsm = cuda_small_trsm,
};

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
    cuda_check(q, launch_solve_leaf(cuda_target(q), lower, unit, none, none, b, q->skip), "solving with a triangle");
}

/* Each group of columns reads the whole triangle, so many of them are better served by products. */
static bool suits_chain(const launch_target *target, view b)
{
    int64_t leaf = solve_leaf_size(b.type), blocks = divide_up(b.rows, leaf) * divide_up(b.cols, CHAIN_GROUP_COLS);
    return b.rows > leaf && b.cols <= MAX_COPIED_SOLVE_COLUMNS &&
           (b.cols <= CHAIN_GROUP_COLS || blocks * b.count <= 2L * target->multiprocessors);
}

/* The products of recursion are faster than this chain's, which wins only while launches and latency are the limit.
 * Its waiting blocks would also keep other streams from their turn. */
static bool suits_slab_chain(queue *q, view b)
{
    const launch_target *target = cuda_target(q);
    int64_t bands = divide_up(b.rows, solve_leaf_size(b.type)), waves = prefers_fp64_mma(target, b.type) ? 6 : 2;
    return bands > 1 && !q->streams_busy &&
           bands * divide_up(b.cols, SLAB_COLS) * b.count <= waves * target->multiprocessors;
}

static void solve_in_chain(queue *q, view lower, bool unit, view b, bool by_slabs)
{
    int mark = scratch_mark(q);
    int64_t bytes = by_slabs ? (divide_up(b.cols, SLAB_COLS) * b.count + 1) * 8 : packed_bytes(b) + entry_bytes(b.type);
    view mailbox = scratch_view(q, shaped(CROUT_I32, bytes / 4, 1, 1, false));
    chain_links links = {mailbox.data, q->skip, q->wanted};
    if (queue_ok(q))
        cuda_elementwise.fill(q, mailbox, real_scalar(by_slabs ? 0 : -1));
    if (queue_ok(q))
        cuda_check(q, (by_slabs ? launch_solve_slab_chain : launch_solve_chain)(cuda_target(q), lower, unit, b, &links),
                   "solving with a triangle");
    scratch_release(q, mark);
}

static bool substitute(queue *q, view lower, bool unit, view b)
{
    bool is_thin = suits_chain(cuda_target(q), b);
    if (!is_thin && !suits_slab_chain(q, b))
        return b.count > 1 && cuda_small_substitute(q, lower, unit, b);
    solve_in_chain(q, lower, unit, b, !is_thin);
    return true;
}

const trsm_primitives cuda_trsm = {
    .leaf_size = leaf_size,
    .solve_leaf = solve_leaf,
    .fast_substitute = substitute,
    .fast_trsm = cuda_small_trsm,
    .fast_solve_factored = cuda_small_solve_factored,
};

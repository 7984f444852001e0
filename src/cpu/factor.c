/* LU in blocks of columns. LAPACK's getrf can't stand in: it takes reciprocals of subnormal pivots, in place, and
 * overflows small stacks.
 *
 * A task applies one factored block to one later block, and factors the later one if it is next. Tasks start in order
 * and wait only for earlier ones, so a block is factored while the other threads still apply the one before it. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

#include <stdatomic.h>

enum { MIN_SHARED_BLOCKS = 4 };

/* A very tall or wide matrix is copied or updated this many rows or columns at a time, to let a listener stop it. */
enum { BAND = 16384 };

typedef struct elimination {
    view a, pivots;
    int64_t offset;
    int64_t width, blocks, steps; /* only the first `steps` blocks have pivots */
    view spare; /* contiguous columns for a block, if A has none; without data, it follows the workspace */
    workspaces spaces;
    _Atomic int64_t *finished; /* for each block: the steps applied to it, and 1 more once it is factored */
} elimination;

/* Narrow blocks shorten the chain of factorings, which nothing can overlap; wide ones make faster products. */
static int64_t block_width(view a)
{
    int64_t order = smaller(a.rows, a.cols);
    return a.cols <= 128   ? 128
           : order <= 768  ? 32
           : order <= 1536 ? 48
           : order <= 3072 ? 64
           : order <= 6144 ? 128
                           : 192;
}

/* Blocks `first` to `end`, from the diagonal of block `step` down. */
static view blocks_from(const elimination *e, int64_t step, int64_t first, int64_t end)
{
    return row_range(col_range(e->a, first * e->width, smaller(end * e->width, e->a.cols)), step * e->width, e->a.rows);
}

static view pivots_from(const elimination *e, int64_t first, int64_t end)
{
    return row_range(e->pivots, first * e->width, smaller(end * e->width, e->pivots.rows));
}

static void copy_panel(view out, view in)
{
    for (int64_t top = 0; top < out.rows && (top == 0 || !should_stop()); top += BAND) {
        int64_t end = smaller(top + BAND, out.rows);
        kernels_for(out.type)->copy(row_range(out, top, end), row_range(in, top, end));
    }
}

static void factor_block(const elimination *e, int64_t step, void *workspace)
{
    const kernels *k = kernels_for(e->a.type);
    view panel = blocks_from(e, step, step, step + 1), pivots = pivots_from(e, step, step + 1);
    if (is_empty(e->spare)) {
        k->factor(panel, pivots, e->offset + step * e->width, workspace);
        return;
    }
    view copied = block(e->spare, 0, 0, panel.rows, panel.cols);
    copied.data = copied.data ? copied.data : (char *)workspace + WORKSPACE_BYTES;
    copy_panel(copied, panel);
    k->factor(copied, pivots, e->offset + step * e->width, workspace);
    copy_panel(panel, copied);
}

static void apply_block(const elimination *e, int64_t step, int64_t first, int64_t end, void *workspace)
{
    const kernels *k = kernels_for(e->a.type);
    view pivots = pivots_from(e, step, step + 1), target = blocks_from(e, step, first, end);
    quadrants factored = split_diagonal(blocks_from(e, step, step, step + 1), pivots.rows);
    halves updated = split_rows(target, pivots.rows);

    k->swap_rows(target, pivots, e->offset + step * e->width);
    k->substitute(factored.top_left, true, updated.top, workspace);
    if (!is_empty(updated.bottom))
        k->multiply(updated.bottom, real_scalar(-1), factored.bottom_left, updated.top, real_scalar(1), workspace);
}

/* A block of L gets all the later swaps at the end, when nothing reads it any more. */
static void swap_block(const void *data, int64_t step, int thread)
{
    (void)thread;
    const elimination *e = data;
    kernels_for(e->a.type)->swap_rows(blocks_from(e, step + 1, step, step + 1), pivots_from(e, step + 1, e->steps),
                                      e->offset + (step + 1) * e->width);
}

static void factor_member_alone(const elimination *e, void *workspace)
{
    for (int64_t step = 0; step < e->steps; step++) {
        factor_block(e, step, workspace);
        for (int64_t first = step + 1; first < e->blocks; first += BAND / e->width) {
            apply_block(e, step, first, first + BAND / e->width, workspace);
            if (should_stop())
                return;
        }
    }
    if (e->steps > 1)
        run_tasks(1, e->steps - 1, swap_block, e);
}

static void factor_members_alone(const void *data, piece p)
{
    const elimination *batch = data;
    elimination e = *batch;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        e.a = member_of(batch->a, member);
        e.pivots = member_of(batch->pivots, member);
        factor_member_alone(&e, p.workspace);
    }
}

static void run_step_on_block(const void *data, int64_t task, int thread)
{
    const elimination *e = data;
    int64_t step = task / e->blocks, target = task % e->blocks;
    if (target <= step || !wait_until_at_least(&e->finished[step], step + 1) ||
        !wait_until_at_least(&e->finished[target], step))
        return;
    apply_block(e, step, target, target + 1, workspace_of(e->spaces, thread));
    bool is_next = target == step + 1 && target < e->steps;
    if (is_next)
        factor_block(e, target, workspace_of(e->spaces, thread));
    atomic_store(&e->finished[target], step + 1 + is_next);
}

static void factor_members_together(queue *q, const elimination *batch, int threads)
{
    int mark = scratch_mark(q);
    elimination e = *batch;
    e.spaces = take_workspaces(q, threads, WORKSPACE_BYTES);
    e.spare = scratch_view(q, e.spare);
    e.finished = scratch_take(q, (size_t)e.blocks * sizeof *e.finished);
    watch w;
    begin_watch(&w, q);
    for (int64_t member = 0; member < batch->a.count && queue_ok(q); member++) {
        e.a = member_of(batch->a, member);
        e.pivots = member_of(batch->pivots, member);
        for (int64_t i = 0; i < e.blocks; i++)
            atomic_init(&e.finished[i], i == 0);
        factor_block(&e, 0, e.spaces.memory);
        run_tasks(threads, e.steps * e.blocks, run_step_on_block, &e);
        run_tasks(threads, e.steps - 1, swap_block, &e);
    }
    end_watch(&w);
    scratch_release(q, mark);
}

/* Threads share each member or take whole ones. The arithmetic is the same either way. */
static void factor_batch(queue *q, view a, view pivots, int64_t offset)
{
    elimination e = {.a = a, .pivots = pivots, .offset = offset, .width = block_width(a)};
    e.blocks = divide_up(a.cols, e.width);
    e.steps = divide_up(pivots.rows, e.width);
    if (a.row_stride != 1)
        e.spare = shaped(a.type, a.rows, smaller(a.cols, e.width), 1, false);

    double an_entry = 1 + (double)pivots.rows * nanoseconds_a_multiply_add(a.type) / 2;
    int threads = threads_for(an_entry * (double)a.rows * (double)a.cols);
    if (e.blocks >= MIN_SHARED_BLOCKS && 2 * a.count <= smaller(threads, e.blocks)) {
        factor_members_together(q, &e, threads);
    } else {
        size_t bytes = WORKSPACE_BYTES + (size_t)packed_bytes(e.spare);
        run_pieces(q, a, (piece_work){factor_members_alone, CUT_NOWHERE, an_entry, bytes}, &e);
    }
}

/* Without wide vectors, a large matrix is better left to the algorithm whose products go to BLAS. */
bool cpu_factor(queue *q, view a, view pivots)
{
    if (chosen_instruction_set() == SET_PORTABLE && pivots.rows > 2L * CPU_BLOCK)
        return false;
    factor_batch(q, a, pivots, 0);
    return true;
}

void cpu_factor_panel(queue *q, view panel, view pivots, int64_t offset, view moves, void *mailbox)
{
    (void)mailbox;
    factor_batch(q, panel, pivots, offset);
    if (queue_ok(q))
        cpu_compose_moves(q, pivots, offset, moves);
}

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

static inline void assume_packed(view *a, int type)
{
    a->type = type;
    a->row_stride = 1;
    a->flags = 0;
}

/* Refinement's tasks visit every entry of X several times. Telling the compiler the types and strides that they have
 * anyway takes the tests for those out of their loops. */
static inline void refine_piece_as(task t, int type, piece p)
{
    refine_task *r = &t.refine;
    t.type = r->b.type = r->x.type = type;
    assume_packed(&r->scaled_b, CROUT_F64);
    assume_packed(&r->solution, CROUT_F64);
    assume_packed(&r->residual, CROUT_F64);
    assume_packed(&r->size, CROUT_F64);
    assume_packed(&r->sized, CROUT_F64);
    assume_packed(&r->row_sums, CROUT_F64);
    assume_packed(&r->step, type);
    for (int64_t member = p.member; member < p.member + p.count; member++)
        for (int64_t col = p.col; col < p.col + p.cols; col++) {
            if (t.kind == TASK_START_COLUMN)
                start_column(&t, col, member);
            else if (t.kind == TASK_CORRECT)
                correct(&t, col, member);
            else if (t.kind == TASK_REVIEW)
                review(&t, col, member);
            else
                finish_column(&t, col, member);
        }
}

__attribute__((flatten)) static void refine_real_piece(const void *data, piece p)
{
    const task *t = data;
    if (t->type == CROUT_F32)
        refine_piece_as(*t, CROUT_F32, p);
    else
        refine_piece_as(*t, CROUT_F64, p);
}

static void run(queue *q, const task *t)
{
    bool refines = t->kind >= TASK_START_COLUMN && t->kind <= TASK_FINISH_COLUMN;
    bool is_plain = refines && !is_complex(t->type) && !is_mixed(t);
    run_pieces(q, t->extent, (piece_work){is_plain ? refine_real_piece : perform_piece, CUT_COLUMNS, 5, 0}, t);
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

/* The CPU's table. Its work is done when a slot returns, so streams and events mean nothing here. */
#include "base/error.h"
#include "base/memory.h"
#include "cpu/blas_library.h"
#include "cpu/cpu.h"
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *allocate(queue *q, size_t bytes)
{
    (void)q;
    return host_allocate(bytes);
}

static void release(queue *q, void *memory)
{
    (void)q;
    host_release(memory);
}

static void read_back(queue *q, void *to, const void *from, size_t bytes)
{
    (void)q;
    memcpy(to, from, bytes);
}

static void finish(queue *q)
{
    (void)q;
}

static void ignore_event(queue *q, int event)
{
    (void)q;
    (void)event;
}

static int64_t leaf_size(queue *q, int type)
{
    (void)q;
    (void)type;
    return CPU_BLOCK;
}

static void *take_no_mailbox(queue *q, view a)
{
    (void)q, (void)a;
    return NULL;
}

static lu_tuning tune_lu(queue *q, view a)
{
    (void)q;
    (void)a;
    return (lu_tuning){.outer_block = CPU_BLOCK, .inner_block = CPU_BLOCK, .by_rows = false};
}

static int64_t panel_width(queue *q, view a)
{
    (void)q;
    (void)a;
    return CPU_BLOCK;
}

static bool decline_panel_step(queue *q, const panel_step *step)
{
    (void)q, (void)step;
    return false;
}

static const runtime_primitives runtime = {
    .allocate = allocate,
    .release = release,
    .read_back = read_back,
    .finish = finish,
    .signal = ignore_event,
    .await = ignore_event,
};

static const elementwise_primitives elementwise = {
    .fill = cpu_fill,
    .copy = cpu_copy,
    .copy_lower = cpu_copy_lower,
    .add = cpu_add,
    .transpose = cpu_transpose,
};

static const gemm_primitives gemm = {.multiply = cpu_multiply, .multiply_lower = cpu_multiply_lower};

static const trsm_primitives trsm = {
    .leaf_size = leaf_size,
    .solve_leaf = cpu_solve_leaf,
    .fast_substitute = cpu_substitute,
    .fast_trsm = trsm_small,
    .fast_solve_factored = solve_factored_small,
};

static const lu_primitives cpu_lu = {
    .tune = tune_lu,
    .panel_width = panel_width,
    .take_mailbox = take_no_mailbox,
    .factor_panel = cpu_factor_panel,
    .compose_moves = cpu_compose_moves,
    .move_rows = cpu_move_rows,
    .move_and_solve = cpu_move_and_solve,
    .order_rows = cpu_order_rows,
    .permute_rows = cpu_permute_rows,
    .fast_panel_step = decline_panel_step,
    .fast_factor = cpu_factor,
    .fast_lu = lu_small,
    .fused = {solve_small, invert_small, determinant_small},
};

static const cholesky_primitives cpu_cholesky = {
    .tune = cpu_tune_cholesky,
    .factor_panel = cpu_factor_definite,
    .fast_cholesky = cholesky_small,
    .fused = {solve_definite_small, invert_definite_small, determinant_definite_small},
};

const backend cpu_backend = {&runtime,      &elementwise, &gemm,       &trsm,     &cpu_lu,
                             &cpu_cholesky, &cpu_qr,      &cpu_checks, &cpu_exact};

crout_status cpu_describe(crout_device_info *info)
{
    bool limited = memory_is_limited();
    const char *blas = limited ? "no BLAS under a memory limit" : system_blas()->text;
    if (!limited && !system_blas()->loaded)
        return fail(CROUT_NO_DEVICE, "%s", blas);
    instruction_set set = chosen_instruction_set();
    *info = (crout_device_info){.memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                .processors = available_threads(),
                                .tuned = set != SET_PORTABLE};
    (void)snprintf(info->name, sizeof info->name, "%.200s; %s kernels", blas, instruction_set_name(set));
    return CROUT_OK;
}

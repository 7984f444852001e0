/* The launchers of LU's kernels, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_LU_LAUNCHERS_H
#define CROUT_CUDA_LU_LAUNCHERS_H

#include "backend/lu.h"
#include "cuda/arch/target.h"

#define PANEL_STEP_NEEDS (GPU_CLUSTERS | GPU_FP64_MMA)

/* How a panel is spread over the registers of its blocks. */
typedef struct panel_shape {
    int width, rows_per_thread, threads;
    int64_t blocks;
    bool in_grid; /* whether the blocks form a cooperative grid, rather than a cluster */
} panel_shape;

/* The arguments of the back end's factor_panel. */
typedef struct panel_request {
    view panel, pivots, moves;
    int64_t offset;
    void *mailbox;
} panel_request;

enum {
    PANEL_THREADS = 256,
    SENDS_PER_WARP = 4, /* a warp sends to so many blocks, and a cluster has a multiple of that */
    MAX_PANEL_ROWS_PER_THREAD = 16,
    MIN_GRID_THREADS = 128,
    MAX_GRID_BLOCKS = 32,
    /* Each block of a grid has mail for so many columns, of so many 8-byte words each. */
    MAIL_ROUNDS = 4,
    MAIL_WORDS = 96,
    GLOBAL_PANEL_WIDTH = 8,
    PANEL_STEP_WIDTH = 32,
    /* In a step, a block updates so many rows in a panel's time. A taller slab is shared by a cluster. */
    MAX_ROWS_OF_A_BLOCKS_SLAB = 2048,
    MAX_STEP_PITCH = 1 << 19
};

BEGIN_C_LINKAGE

/* Returns the most columns of a register panel, or 0 if a thread can't hold so many rows. */
int max_panel_width(int type, int rows_per_thread);
size_t panel_shared_bytes(int type, panel_shape shape);
cudaError_t launch_cluster_panel(const launch_target *target, panel_shape shape, const panel_request *request);
cudaError_t launch_grid_panel(const launch_target *target, panel_shape shape, const panel_request *request);
/* For one real matrix with contiguous rows or columns. Both panels have PANEL_STEP_WIDTH columns, and the shape is the
 * second's: a cluster of blocks with two to four warps, and one or two rows for each thread. */
cudaError_t launch_panel_step(const launch_target *target, panel_shape shape, const panel_step *step);
size_t global_panel_scratch_bytes(view panel);
cudaError_t launch_global_panel(const launch_target *target, view panel, view pivots, int64_t offset, void *scratch);

/* Composes pivots into the one or two columns of `moves`. It also checks the pivots, unless `findings` is empty. */
cudaError_t launch_trace_rows(const launch_target *target, view pivots, int64_t offset, view moves, view findings);
/* LAPACK's laswp, given moves. */
cudaError_t launch_move_rows(const launch_target *target, view a, view moves);
cudaError_t launch_permute_rows(const launch_target *target, view out, view in, view order, bool backwards);

END_C_LINKAGE

#endif

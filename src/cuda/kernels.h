/* The launchers behind the back-end table, whose contracts are those of its slots. */
#ifndef CROUT_CUDA_KERNELS_H
#define CROUT_CUDA_KERNELS_H

#include "backend/backend.h"
#include "cuda/arch/target.h"

/* With no inputs, alpha itself; with one, alpha a; with two, alpha a + beta b. */
typedef struct combination {
    int inputs;
    scalar alpha, beta;
} combination;

/* How a panel is spread over the registers of one cluster. */
typedef struct panel_shape {
    int width, rows_per_thread, threads;
    int64_t blocks;
} panel_shape;

enum {
    PANEL_THREADS = 256,
    MAX_PANEL_BLOCKS = 16,
    SENDS_PER_WARP = 4, /* a cluster has a multiple of this many blocks */
    MAX_PANEL_ROWS_PER_THREAD = 16,
    STREAMED_PANEL_WIDTH = 8
};

BEGIN_C_LINKAGE

/* Sets `hopper` and `largest_cluster`. */
cudaError_t probe_loaded_code(launch_target *target);

/* Only a copy may have types that differ. */
cudaError_t launch_entrywise(const launch_target *target, view out, combination sum, view a, view b);
cudaError_t launch_transpose(const launch_target *target, view a);

/* 0 if a thread can't hold so many rows. */
int widest_panel(int type, int rows_per_thread);
size_t panel_shared_bytes(int type, panel_shape shape);
cudaError_t launch_register_panel(const launch_target *target, panel_shape shape, view panel, view pivots,
                                  int64_t offset, view moves);
size_t streamed_panel_scratch_bytes(view panel);
cudaError_t launch_streamed_panel(const launch_target *target, view panel, view pivots, int64_t offset, void *scratch);

/* Fills the one or two columns of `moves`. With `findings`, which may be empty, it also checks the pivots. */
cudaError_t launch_trace_rows(const launch_target *target, view pivots, int64_t offset, view moves, view findings);
cudaError_t launch_move_rows(const launch_target *target, view a, view moves);
cudaError_t launch_permute_rows(const launch_target *target, view out, view in, view order, bool backwards);

int solve_leaf_size(const launch_target *target, int type);
/* As move_and_solve; `moves` may be empty. */
cudaError_t launch_solve_leaf(const launch_target *target, view lower, bool unit, view moves, view left, view right);
/* For one matrix, where leaves are deeper than 32. `mailbox` has an entry more than B, and all of its bits set. */
cudaError_t launch_solve_chain(const launch_target *target, view lower, bool unit, view b, void *mailbox,
                               const int32_t *skip);

cudaError_t launch_inspect(const launch_target *target, view a, inspection kind, view findings);
cudaError_t launch_conclude(const launch_target *target, view findings, view result, verdict_sink sink);
cudaError_t launch_determinant(const launch_target *target, view diagonal, view pivots, view exponents, view findings,
                               determinant_sink sink);

END_C_LINKAGE

#endif

/* The launchers of QR's kernels, whose contracts are those of the back end's slots. */
#ifndef CROUT_CUDA_QR_LAUNCHERS_H
#define CROUT_CUDA_QR_LAUNCHERS_H

#include "backend/qr.h"
#include "cuda/arch/target.h"

enum {
    QR_PANEL_THREADS = 256,
    QR_PANEL_WIDTH = 32,
    MIN_QR_PANEL_WIDTH = 8,
    QR_COLS_PER_THREAD = 4,
    MIN_QR_ROWS_PER_THREAD = 4,
    QR_MAIL_ROUNDS = 2,
    /* A panel that registers can't hold passes through them, so many rows a thread at a time. */
    PASSING_QR_ROWS = 8,
    PASSING_QR_ROWS_IN_C128 = 4
};

/* How a panel is spread over its blocks. */
typedef struct qr_panel_shape {
    int width, rows_per_thread, blocks;
    bool in_grid;  /* whether the blocks form a cooperative grid, rather than a cluster */
    bool resident; /* whether their registers hold it all; if not, it stays in V's memory */
} qr_panel_shape;

typedef enum small_qr_goal { SMALL_QR_FACTORS, SMALL_QR_LEAVES, SMALL_QR_SOLUTION } small_qr_goal;

/* `out` is the factors, the stack or X. What a goal has no use for is left zero. */
typedef struct small_qr_request {
    small_qr_goal goal;
    view a, b, out, tau, norms, states;
    rank_rule rule;
    verdict_sink sink;
} small_qr_request;

static inline int max_qr_rows_per_thread(int type)
{
    return (int)(128 / entry_bytes(type));
}

/* The rows below a panel's top square that one block's registers hold. */
static inline int64_t qr_block_rows(qr_panel_shape shape)
{
    return (int64_t)QR_PANEL_THREADS * QR_COLS_PER_THREAD / shape.width * shape.rows_per_thread;
}

/* Each 4-byte word of a block's sums travels with a tag. */
static inline int64_t qr_mailbox_words(int type, qr_panel_shape shape)
{
    return 2 * (int64_t)shape.blocks * QR_MAIL_ROUNDS * QR_PANEL_WIDTH * entry_bytes(type) / 4;
}

BEGIN_C_LINKAGE

/* A grid needs a mailbox of zeros for each member. */
cudaError_t launch_qr_cluster_panel(const launch_target *target, qr_panel_shape shape, view panel, view tau,
                                    block_reflector h, void *mailbox);
cudaError_t launch_qr_grid_panel(const launch_target *target, qr_panel_shape shape, view panel, view tau,
                                 block_reflector h, void *mailbox);

/* The height of the leaves that SMALL_QR_LEAVES makes of a matrix like this, or 0 if it is too wide. */
int64_t small_qr_leaf_rows(int type, int64_t rows, int64_t cols);
/* These two return cudaErrorNotSupported, having done nothing, if the matrices are too large. */
cudaError_t launch_small_qr(const launch_target *target, const small_qr_request *request);
cudaError_t launch_small_apply_q(const launch_target *target, view packed, view tau, bool adjoint, view b, view x);

END_C_LINKAGE

#endif

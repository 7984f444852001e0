#include "cuda/qr/tuning.h"

#include "cuda/runtime/stream.h"

enum {
    MANY_MEMBERS = 16, /* with this many matrices the device is full, and latency stops mattering */
    MAX_ENTRIES_IN_ONE_LEVEL = 1500 * 1500, /* up to here, updating all the columns costs no more than a few */
    MIN_SIZE_WITH_LOOK_AHEAD = 2048,
    MAX_BYTES_IN_ONE_BLOCK = 32 << 10,
    FEW_GRID_BLOCKS = 32 /* each further block adds to what the others poll */
};

qr_tuning cuda_tune_qr(queue *q, view a)
{
    int64_t size = smaller(a.rows, a.cols);
    /* FP64 tensor cores are at full speed from a smaller depth than the emulated products. */
    int64_t deepest = !is_single(a.type) && prefers_fp64_mma(cuda_target(q), a.type) ? 256 : size > 12000 ? 512 : 384;
    int64_t outer = a.rows * a.cols * a.count <= MAX_ENTRIES_IN_ONE_LEVEL ? QR_PANEL_WIDTH
                    : size > 6000                                         ? deepest
                                                                          : 128;
    return (qr_tuning){outer, a.count < MANY_MEMBERS && size >= MIN_SIZE_WITH_LOOK_AHEAD, runs_along_rows(a)};
}

/* The fewest rows for each thread with which `enough` blocks do, or else the most. */
static qr_panel_shape in_registers(view a, int width, int enough, bool in_grid)
{
    qr_panel_shape shape = {width, MIN_QR_ROWS_PER_THREAD, 0, in_grid, true};
    int64_t below = larger(a.rows - smaller(a.cols, width), 1);
    while (divide_up(below, qr_block_rows(shape)) > enough && shape.rows_per_thread < max_qr_rows_per_thread(a.type))
        shape.rows_per_thread *= 2;
    shape.blocks = (int)smaller(divide_up(below, qr_block_rows(shape)), INT32_MAX);
    shape.in_grid = in_grid && shape.blocks > 1;
    return shape;
}

qr_panel_shape passing_qr_panel_shape(int type, int width, int blocks)
{
    return (qr_panel_shape){width, type == CROUT_C128 ? PASSING_QR_ROWS_IN_C128 : PASSING_QR_ROWS, blocks, blocks > 1,
                            false};
}

qr_panel_shape choose_qr_panel_shape(const launch_target *target, view a, bool whole)
{
    int narrowest = MIN_QR_PANEL_WIDTH, widest = QR_PANEL_WIDTH;
    while (whole && narrowest < a.cols)
        narrowest *= 2;
    while (widest > MIN_QR_PANEL_WIDTH && widest / 2 >= a.cols)
        widest /= 2;
    /* A single block saves the trip between blocks at each column. */
    bool is_short = a.rows * widest * entry_bytes(a.type) <= MAX_BYTES_IN_ONE_BLOCK;
    int enough = a.count >= MANY_MEMBERS || is_short ? 1 : target->max_cluster;
    /* For one matrix, a wide panel in a grid beats a narrow one in a cluster. */
    int least_in_cluster = target->max_cluster > 1 && a.count > 1 ? (int)smaller(widest, QR_PANEL_WIDTH / 2) : widest;
    for (int width = widest; width >= larger(narrowest, least_in_cluster); width /= 2) {
        qr_panel_shape shape = in_registers(a, width, enough, false);
        if (shape.blocks <= target->max_cluster)
            return shape;
    }
    for (int width = widest; width >= narrowest; width /= 2) {
        qr_panel_shape shape =
            in_registers(a, width, a.count >= MANY_MEMBERS ? 1 : (int)smaller(FEW_GRID_BLOCKS, target->max_grid), true);
        if (shape.blocks <= larger(target->max_grid, 1))
            return shape;
    }
    return passing_qr_panel_shape(a.type, narrowest, (int)larger(target->max_grid / a.count, 1));
}

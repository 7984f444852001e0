#include "cuda/qr/tuning.h"

#include "cuda/runtime/stream.h"

#include <stdlib.h> // TUNE

enum {
    MANY_MEMBERS = 16, /* with this many matrices the device is full, and latency stops mattering */
    MAX_ENTRIES_IN_ONE_LEVEL = 1500 * 1500, /* up to here, updating all the columns costs no more than a few */
    MIN_SIZE_WITH_LOOK_AHEAD = 2048,
    FEW_GRID_BLOCKS = 16 /* each further block adds to what the others poll */
};

static int64_t knob(const char *name, int64_t usual) // TUNE
{
    return getenv(name) ? atoi(getenv(name)) : usual;
}

qr_tuning cuda_tune_qr(queue *q, view a)
{
    (void)q;
    int64_t size = smaller(a.rows, a.cols);
    int64_t outer = a.rows * a.cols * a.count <= MAX_ENTRIES_IN_ONE_LEVEL ? QR_PANEL_WIDTH
                    : size > 12000                                        ? 768
                    : size > 6000                                         ? 384
                                                                          : 128;
    return (qr_tuning){knob("T_OUTER", outer),
                       knob("T_AHEAD", a.count < MANY_MEMBERS && size >= MIN_SIZE_WITH_LOOK_AHEAD), runs_along_rows(a)};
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
    return (qr_panel_shape){width, max_qr_rows_per_thread(type) / 2, blocks, blocks > 1, false};
}

qr_panel_shape choose_qr_panel_shape(const launch_target *target, view a, bool whole)
{
    int narrowest = MIN_QR_PANEL_WIDTH, widest = QR_PANEL_WIDTH;
    while (whole && narrowest < a.cols)
        narrowest *= 2;
    while (widest > MIN_QR_PANEL_WIDTH && widest / 2 >= a.cols)
        widest /= 2;
    /* A single block saves the trip between blocks at each column. */
    bool is_short = a.rows * widest * entry_bytes(a.type) <= knob("T_ALONE", 64) << 10;
    int enough = a.count >= MANY_MEMBERS || is_short ? 1 : (int)smaller(target->max_cluster, knob("T_CLUSTER", 16));
    for (int width = widest;
         width >= narrowest && width >= (target->max_cluster > 1 ? smaller(widest, knob("T_NARROW", 16)) : widest);
         width /= 2) {
        qr_panel_shape shape = in_registers(a, width, enough, false);
        if (shape.blocks <= target->max_cluster)
            return shape;
    }
    for (int width = widest; width >= narrowest; width /= 2) {
        qr_panel_shape shape = in_registers(
            a, width, a.count >= MANY_MEMBERS ? 1 : (int)smaller(knob("T_GRID", FEW_GRID_BLOCKS), target->max_grid),
            true);
        if (shape.blocks <= larger(target->max_grid, 1))
            return shape;
    }
    return passing_qr_panel_shape(a.type, narrowest, (int)larger(target->max_grid / a.count, 1));
}

#include "streaming/slabs.h"

#include "algorithms/product.h"
#include "algorithms/triangular.h"
#include "backend/scratch_limits.h"

enum {
    MIN_PANEL = 8,
    MAX_PANEL = 1024,
    COLUMNS_PER_PANEL_COLUMN = 12, /* a panel gets this share of the columns that fit the budget */
    MIN_SLAB_PANELS = 4,
    /* Memory for pivots, moves and the algorithms' scratch: a fixed part, and a part for each row. */
    SPARE_BYTES = 8 << 10,
    SPARE_BYTES_PER_ROW = 48
};

static size_t slab_pass_bytes(int type, int64_t rows, int64_t slab, int64_t panel, int panel_buffers)
{
    return buffer_bytes(type, rows, slab) + (size_t)panel_buffers * buffer_bytes(type, rows, panel) +
           buffer_bytes(type, panel, smaller(slab, MAX_COPIED_SOLVE_COLUMNS)) + SPARE_BYTES +
           (size_t)rows * SPARE_BYTES_PER_ROW;
}

static int64_t min_panel(settings s)
{
    return s.shrunk_block ? smaller(s.shrunk_block / 2 + 1, MIN_PANEL) : MIN_PANEL;
}

size_t min_slab_budget(int type, int64_t rows, settings s)
{
    return slab_pass_bytes(type, rows, MIN_SLAB_PANELS * min_panel(s), min_panel(s), 2);
}

/* Rounds a width down to a multiple of the kernels' tiles or, if it is narrow, of something smaller. */
static int64_t rounded_width(int64_t width)
{
    int64_t grain = width >= 512 ? 128 : width >= 128 ? 32 : width >= 32 ? 8 : 1;
    return width / grain * grain;
}

slab_pass start_slab_pass(transfer_pipeline *transfers, view columns)
{
    settings chosen = transfers->gpu->settings;
    size_t budget = budget_for_buffers(&transfers->gpu->speeds, columns.type, transfers->budget);
    int64_t most = (int64_t)(budget / (size_t)(columns.rows * entry_bytes(columns.type)));
    int64_t panel = larger(min_panel(chosen), rounded_width(smaller(most / COLUMNS_PER_PANEL_COLUMN, MAX_PANEL)));
    panel = smaller(panel, columns.rows);
    /* The split product is so much faster that space is left for its copies of the panels. */
    int buffers = is_single(columns.type) && !chosen.strict && panel >= 128 ? 4 : 2;
    int64_t width = smaller(most, columns.cols);
    while (width > 1 && slab_pass_bytes(columns.type, columns.rows, width, panel, buffers) > budget)
        width = rounded_width(width - 1);

    slab_pass s = {.transfers = transfers, .panel_width = panel};
    s.slab = in_device_buffer(transfers, scratch_take(transfers->gpu, buffer_bytes(columns.type, columns.rows, width)),
                              col_range(columns, 0, width));
    for (int i = 0; i < 2; i++)
        s.panel_buffers[i] = scratch_take(transfers->gpu, buffer_bytes(columns.type, columns.rows, panel));
    open_transfers(transfers);
    return s;
}

view begin_panel(slab_pass *s, view wanted)
{
    view panel = in_device_buffer(s->transfers, s->panel_buffers[s->panels % 2], wanted);
    upload(s->transfers, panel, wanted, s->panel_read_until[s->panels % 2]);
    begin_step(s->transfers);
    return panel;
}

void end_panel(slab_pass *s)
{
    s->panel_read_until[s->panels++ % 2] = end_step(s->transfers);
}

void eliminate_on_gpu(queue *gpu, view lower, bool unit, view b)
{
    halves factor = split_rows(lower, lower.cols), rows = split_rows(b, lower.cols);
    substitute(gpu, CROUT_LOWER | (unit ? CROUT_UNIT : 0), factor.top, rows.top);
    subtract_product(gpu, rows.bottom, factor.bottom, rows.top);
}

void eliminate_by_panels(slab_pass *s, view lower, bool unit, view slab, view host)
{
    transfer_pipeline *transfers = s->transfers;
    for (int64_t first = 0; first < lower.cols && queue_ok(transfers->gpu); first += s->panel_width) {
        int64_t end = smaller(first + s->panel_width, lower.cols);
        view panel = begin_panel(s, block(lower, first, first, lower.rows - first, end - first));
        eliminate_on_gpu(transfers->gpu, panel, unit, row_range(slab, first, slab.rows));
        end_panel(s);
        download(transfers, row_range(host, first, end), row_range(slab, first, end));
    }
}

void substitute_by_slabs(transfer_pipeline *transfers, view lower, bool unit, view b)
{
    int mark = scratch_mark(transfers->gpu);
    slab_pass s = start_slab_pass(transfers, b);
    for (int64_t first = 0; first < b.cols && queue_ok(transfers->gpu); first += s.slab.cols) {
        view columns = col_range(b, first, smaller(first + s.slab.cols, b.cols));
        view slab = col_range(s.slab, 0, columns.cols);
        await_download(transfers, transfers->downloads);
        upload(transfers, slab, columns, 0);
        eliminate_by_panels(&s, lower, unit, slab, columns);
    }
    close_transfers(transfers);
    scratch_release(transfers->gpu, mark);
}

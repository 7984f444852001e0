#include "streaming/slabs.h"

#include "algorithms/product.h"
#include "algorithms/triangular.h"

enum {
    MIN_PANEL = 8,
    WIDEST_PANEL = 1024,
    COLUMNS_A_PANEL_COLUMN = 12, /* of all that there is room for */
    MIN_SLAB_PANELS = 4,
    /* For pivots, moves and what the algorithms take, in all and for each row. */
    SPARE_BYTES = 8 << 10,
    SPARE_BYTES_A_ROW = 48
};

static size_t sweep_bytes(int type, int64_t rows, int64_t slab, int64_t panel, int panel_bays)
{
    /* A triangular solve with few columns takes a copy of them. */
    return bay_bytes(type, rows, slab) + (size_t)panel_bays * bay_bytes(type, rows, panel) +
           bay_bytes(type, panel, smaller(slab, 32)) + SPARE_BYTES + (size_t)rows * SPARE_BYTES_A_ROW;
}

static int64_t least_panel(settings s)
{
    return s.shrunk_block ? smaller(s.shrunk_block / 2 + 1, MIN_PANEL) : MIN_PANEL;
}

size_t least_slab_room(int type, int64_t rows, settings s)
{
    return sweep_bytes(type, rows, MIN_SLAB_PANELS * least_panel(s), least_panel(s), 2);
}

/* Down to a multiple of the kernels' tiles, or of less if it is narrow. */
static int64_t rounded_width(int64_t width)
{
    int64_t grain = width >= 512 ? 128 : width >= 128 ? 32 : width >= 32 ? 8 : 1;
    return width / grain * grain;
}

sweep start_sweep(gpu_link *l, view columns)
{
    settings chosen = l->gpu->settings;
    int64_t most = (int64_t)(l->room / (size_t)(columns.rows * entry_bytes(columns.type)));
    int64_t panel = larger(least_panel(chosen), rounded_width(smaller(most / COLUMNS_A_PANEL_COLUMN, WIDEST_PANEL)));
    panel = smaller(panel, columns.rows);
    /* The split product is worth the room for its copies. */
    int bays = is_single(columns.type) && !chosen.strict && panel >= 128 ? 4 : 2;
    int64_t width = smaller(most, columns.cols);
    while (width > 1 && sweep_bytes(columns.type, columns.rows, width, panel, bays) > l->room)
        width = rounded_width(width - 1);

    sweep s = {.link = l, .panel_width = panel};
    s.slab =
        in_bay(l, scratch_take(l->gpu, bay_bytes(columns.type, columns.rows, width)), col_range(columns, 0, width));
    for (int i = 0; i < 2; i++)
        s.panel_bays[i] = scratch_take(l->gpu, bay_bytes(columns.type, columns.rows, panel));
    link_open(l);
    return s;
}

void eliminate_on_gpu(queue *gpu, view lower, bool unit, view b)
{
    halves factor = split_rows(lower, lower.cols), rows = split_rows(b, lower.cols);
    substitute(gpu, CROUT_LOWER | (unit ? CROUT_UNIT : 0), factor.top, rows.top);
    subtract_product(gpu, rows.bottom, factor.bottom, rows.top);
}

void eliminate_by_panels(sweep *s, view lower, bool unit, view slab, view home)
{
    gpu_link *l = s->link;
    for (int64_t first = 0; first < lower.cols && queue_ok(l->gpu); first += s->panel_width) {
        int64_t end = smaller(first + s->panel_width, lower.cols), bay = s->panels++ % 2;
        view wanted = block(lower, first, first, lower.rows - first, end - first);
        view panel = in_bay(l, s->panel_bays[bay], wanted);
        upload(l, panel, wanted, s->panel_read_until[bay]);
        begin_step(l);
        eliminate_on_gpu(l->gpu, panel, unit, row_range(slab, first, slab.rows));
        s->panel_read_until[bay] = end_step(l);
        download(l, row_range(home, first, end), row_range(slab, first, end));
    }
}

void substitute_by_slabs(gpu_link *l, view lower, bool unit, view b)
{
    int mark = scratch_mark(l->gpu);
    sweep s = start_sweep(l, b);
    for (int64_t first = 0; first < b.cols && queue_ok(l->gpu); first += s.slab.cols) {
        view columns = col_range(b, first, smaller(first + s.slab.cols, b.cols));
        view slab = col_range(s.slab, 0, columns.cols);
        await_download(l, l->downloads);
        upload(l, slab, columns, 0);
        eliminate_by_panels(&s, lower, unit, slab, columns);
    }
    link_close(l);
    scratch_release(l->gpu, mark);
}

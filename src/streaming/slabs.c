#include "streaming/slabs.h"

#include "algorithms/product.h"
#include "algorithms/triangular.h"
#include "cpu/kernels.h"

enum {
    LEAST_PANEL = 8,
    WIDEST_PANEL = 1024,
    COLUMNS_A_PANEL_COLUMN = 12, /* of all that there is room for */
    LEAST_SLAB_PANELS = 4,
    SWAPS_AT_ONCE = 512,
    STRIPS = 8, /* a slab leaves in strips, so that the next can start to take its place */
    /* For pivots, moves and what the algorithms take, in all and for each row. */
    SPARE_BYTES = 8 << 10,
    SPARE_BYTES_A_ROW = 48
};

typedef struct sweep {
    gpu_link *link;
    view slab; /* as wide as any of them */
    int64_t panel_width, panels;
    void *panel_bays[2];
    step_number panel_read_until[2];
    download_number strip_emptied_by[STRIPS];
} sweep;

static size_t sweep_bytes(int type, int64_t rows, int64_t slab, int64_t panel, int panel_bays)
{
    /* A triangular solve with few columns takes a copy of them. */
    return bay_bytes(type, rows, slab) + (size_t)panel_bays * bay_bytes(type, rows, panel) +
           bay_bytes(type, panel, smaller(slab, 32)) + SPARE_BYTES + (size_t)rows * SPARE_BYTES_A_ROW;
}

static int64_t least_panel(settings s)
{
    return s.shrunk_block ? smaller(s.shrunk_block / 2 + 1, LEAST_PANEL) : LEAST_PANEL;
}

size_t least_slab_room(int type, int64_t rows, settings s)
{
    return sweep_bytes(type, rows, LEAST_SLAB_PANELS * least_panel(s), least_panel(s), 2);
}

/* Down to a multiple of the kernels' tiles, or of less if it is narrow. */
static int64_t rounded_width(int64_t width)
{
    int64_t grain = width >= 512 ? 128 : width >= 128 ? 32 : width >= 32 ? 8 : 1;
    return width / grain * grain;
}

static sweep start_sweep(gpu_link *l, view columns)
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

static view strip_of(const sweep *s, view columns, int strip)
{
    int64_t width = round_up(divide_up(s->slab.cols, STRIPS), block_size(s->link->gpu, 32));
    return col_range(columns, smaller(strip * width, columns.cols), smaller((strip + 1) * width, columns.cols));
}

static view load_slab(sweep *s, view columns)
{
    view slab = col_range(s->slab, 0, columns.cols);
    for (int strip = 0; strip < STRIPS; strip++) {
        await_download(s->link, s->strip_emptied_by[strip]);
        upload(s->link, strip_of(s, slab, strip), strip_of(s, columns, strip), s->link->steps);
    }
    return slab;
}

static void unload_in_strips(sweep *s, view home, view slab)
{
    for (int strip = 0; strip < STRIPS; strip++)
        s->strip_emptied_by[strip] = download(s->link, strip_of(s, home, strip), strip_of(s, slab, strip));
}

/* Eliminates with the columns of a lower trapezoid, and sends each of the slab's rows home once it is final. */
static void eliminate(sweep *s, view lower, bool unit, view slab, view home)
{
    gpu_link *l = s->link;
    for (int64_t first = 0; first < lower.cols && queue_ok(l->gpu); first += s->panel_width) {
        int64_t width = smaller(s->panel_width, lower.cols - first), bay = s->panels++ % 2;
        view wanted = block(lower, first, first, lower.rows - first, width);
        view panel = in_bay(l, s->panel_bays[bay], wanted);
        halves factor = split_rows(panel, width), rows = split_rows(row_range(slab, first, slab.rows), width);
        upload(l, panel, wanted, s->panel_read_until[bay]);
        begin_step(l);
        substitute(l->gpu, CROUT_LOWER | (unit ? CROUT_UNIT : 0), factor.top, rows.top);
        subtract_product(l->gpu, rows.bottom, factor.bottom, rows.top);
        s->panel_read_until[bay] = end_step(l);
        download(l, row_range(home, first, first + width), rows.top);
    }
}

void substitute_by_slabs(gpu_link *l, view lower, bool unit, view b)
{
    int mark = scratch_mark(l->gpu);
    sweep s = start_sweep(l, b);
    for (int64_t first = 0; first < b.cols && queue_ok(l->gpu); first += s.slab.cols) {
        view columns = col_range(b, first, smaller(first + s.slab.cols, b.cols));
        await_download(l, l->downloads);
        eliminate(&s, lower, unit, load_slab(&s, columns), columns);
    }
    link_close(l);
    scratch_release(l->gpu, mark);
}

/* Until the end, a slab of L lacks the later slabs' swaps, and its pivots count from its own first row. */
typedef struct factoring {
    sweep sweep;
    view a, packed;
    view pivots, moves, finding; /* on the GPU */
} factoring;

/* The narrow slab comes first, since a slab's width is paid for by each one after it. */
static int64_t slab_end(const factoring *f, int64_t first)
{
    return first + (f->a.cols - first - 1) % f->sweep.slab.cols + 1;
}

static int64_t pivots_end(const factoring *f, int64_t first)
{
    return smaller(slab_end(f, first), f->a.rows);
}

static void compose_slab_moves(const factoring *f, int64_t first)
{
    queue *gpu = f->sweep.link->gpu;
    for (int64_t row = first, end = 0; row < pivots_end(f, first) && queue_ok(gpu); row = end) {
        end = smaller(row + block_size(gpu, SWAPS_AT_ONCE), pivots_end(f, first));
        gpu->backend->compose_moves(gpu, row_range(f->pivots, row, end), row - first, row_range(f->moves, row, end));
    }
}

static void apply_earlier_slab(factoring *f, int64_t first, view slab, view home)
{
    gpu_link *l = f->sweep.link;
    int64_t last = pivots_end(f, first), rows = slab.rows;
    begin_step(l);
    for (int64_t row = first, end = 0; row < last && queue_ok(l->gpu); row = end) {
        end = smaller(row + block_size(l->gpu, SWAPS_AT_ONCE), last);
        l->gpu->backend->move_rows(l->gpu, row_range(slab, row, rows), row_range(f->moves, row, end));
    }
    end_step(l);
    eliminate(&f->sweep, block(f->packed, first, first, rows - first, last - first), true, row_range(slab, first, rows),
              row_range(home, first, rows));
}

static void factor_slab(factoring *f, int64_t first)
{
    gpu_link *l = f->sweep.link;
    int64_t rows = f->a.rows, top = smaller(first, rows);
    view home = col_range(f->packed, first, slab_end(f, first));
    view slab = load_slab(&f->sweep, col_range(f->a, first, slab_end(f, first)));
    if (is_conjugated(f->a)) {
        begin_step(l);
        copy(l->gpu, slab, conjugated(slab));
        end_step(l);
    }
    for (int64_t earlier = 0; earlier < top; earlier = slab_end(f, earlier))
        apply_earlier_slab(f, earlier, slab, home);

    begin_step(l);
    factor_in_place(l->gpu, row_range(slab, top, rows),
                    row_range(f->pivots, smaller(top, f->pivots.rows), pivots_end(f, first)), BOTH_FACTORS);
    compose_slab_moves(f, first);
    inspect(l->gpu, slab, INSPECT_RESULT, f->finding);
    end_step(l);
    unload_in_strips(&f->sweep, row_range(home, top, rows), row_range(slab, top, rows));
}

typedef struct swapping {
    view columns, pivots;
    int64_t offset;
} swapping;

static void swap_piece(const void *data, piece p)
{
    const swapping *job = data;
    kernels_for(job->columns.type)->swap_rows(col_range(job->columns, p.col, p.col + p.cols), job->pivots, job->offset);
}

static void finish_on_host(const factoring *f, view pivots, wanted_factors wanted)
{
    for (int64_t first = 0; first < pivots.rows; first = slab_end(f, first))
        for (int64_t row = first; row < pivots_end(f, first); row++)
            *(int32_t *)entry_address(pivots, row, 0, 0) += (int32_t)first;
    for (int64_t first = 0, end = 0; wanted == BOTH_FACTORS && (end = slab_end(f, first)) < pivots.rows; first = end) {
        swapping job = {block(f->packed, end, first, f->a.rows - end, end - first), row_range(pivots, end, pivots.rows),
                        end};
        run_pieces(f->sweep.link->cpu, job.columns, (piece_work){swap_piece, CUT_COLUMNS, 2, 0}, &job);
    }
}

int32_t factor_by_slabs(gpu_link *l, view a, view packed, view pivots, wanted_factors wanted)
{
    queue *gpu = l->gpu;
    int mark = scratch_mark(gpu);
    int32_t found = FOUND_NOTHING;
    factoring f = {.a = a, .packed = packed};
    f.pivots = scratch_integers(gpu, pivots.rows, 1, 1);
    f.moves = scratch_integers(gpu, pivots.rows, 2, 1);
    f.finding = scratch_findings(gpu, 1);
    f.sweep = start_sweep(l, shaped_like(packed));
    for (int64_t first = 0; first < a.cols && queue_ok(gpu); first = slab_end(&f, first))
        factor_slab(&f, first);
    download(l, pivots, f.pivots);
    download(l, crout_by_cols(&found, 1, 1), f.finding);
    link_close(l);
    scratch_release(gpu, mark);
    if (!queue_ok(gpu))
        return FOUND_NOT_FINITE;
    finish_on_host(&f, pivots, wanted);
    return found == FOUND_NOTHING ? kernels_for(a.type)->first_zero(packed) : FOUND_NOT_FINITE;
}

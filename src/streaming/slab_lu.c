/* The matrix is cut into slabs of whole columns, one of which fits the GPU, and each slab into strips.
 *
 * The LU is left-looking between slabs, so that pivoting sees whole columns. It is right-looking between the strips of
 * a slab, so that a finished strip can be downloaded, and one of the next slab uploaded, while the others are factored.
 *
 * Until the end, a strip of L lacks the later strips' swaps, and its pivots count from its own first row. */
#include "streaming/slab_lu.h"

#include "backend/listener.h"
#include "streaming/slabs.h"

enum { MAX_STRIPS = 8, SWAPS_AT_ONCE = 512 };

/* The columns from `first` up to `end`. */
typedef struct span {
    int64_t first, end;
} span;

typedef struct factoring {
    slab_pass pass;
    view a, packed;
    view pivots, moves, finding; /* on the GPU */
    int64_t strip_width;
} factoring;

/* The narrow slab comes first, since each later slab has to see all the columns before it. */
static span slab_from(const factoring *f, int64_t first)
{
    int64_t left = f->packed.cols - first;
    return (span){first, left > 0 ? first + (left - 1) % f->pass.slab.cols + 1 : first};
}

static span strip_from(const factoring *f, int64_t first)
{
    return (span){first, smaller(first + f->strip_width, slab_from(f, first).end)};
}

/* The part of a span whose columns have pivots, which in a wide matrix not all do. */
static span pivotal(const factoring *f, span columns)
{
    return (span){smaller(columns.first, f->pivots.rows), smaller(columns.end, f->pivots.rows)};
}

/* Some of a slab's columns on the GPU, from a row down. */
static view on_gpu(const factoring *f, span slab, span columns, int64_t row)
{
    return block(f->pass.slab, row, columns.first - slab.first, f->a.rows - row, columns.end - columns.first);
}

static view on_host(const factoring *f, span columns, int64_t row)
{
    return block(f->packed, row, columns.first, f->a.rows - row, columns.end - columns.first);
}

static span within_a(const factoring *f, span columns)
{
    return (span){columns.first, larger(columns.first, smaller(columns.end, f->a.cols))};
}

static void load(const factoring *f, span slab, span columns, step_number after)
{
    span of_a = within_a(f, columns), of_b = {of_a.end, columns.end};
    upload(f->pass.transfers, on_gpu(f, slab, of_a, 0), col_range(f->a, of_a.first, of_a.end), after);
    upload(f->pass.transfers, on_gpu(f, slab, of_b, 0), on_host(f, of_b, 0), after);
}

static span swaps_from(const factoring *f, span strip, int64_t first)
{
    return (span){first, smaller(first + block_size(f->pass.transfers->gpu, SWAPS_AT_ONCE), strip.end)};
}

static void move_rows(const factoring *f, span strip, span slab, span columns)
{
    queue *gpu = f->pass.transfers->gpu;
    for (span s = swaps_from(f, strip, strip.first); s.first < s.end; s = swaps_from(f, strip, s.end))
        if (has_work(gpu, on_gpu(f, slab, columns, s.first)))
            gpu->backend->lu->move_rows(gpu, on_gpu(f, slab, columns, s.first), row_range(f->moves, s.first, s.end));
}

static void apply_earlier_slabs(factoring *f, span slab)
{
    transfer_pipeline *transfers = f->pass.transfers;
    view of_a = on_gpu(f, slab, within_a(f, slab), 0);
    begin_step(transfers);
    copy(transfers->gpu, of_a, is_conjugated(f->a) ? conjugated(of_a) : of_a);
    end_step(transfers);
    for (int64_t first = 0; first < pivotal(f, slab).first && queue_ok(transfers->gpu);
         first = strip_from(f, first).end) {
        span strip = pivotal(f, strip_from(f, first));
        begin_step(transfers);
        move_rows(f, strip, slab, slab);
        end_step(transfers);
        eliminate_by_panels(&f->pass, on_host(f, strip, first), true, on_gpu(f, slab, slab, first),
                            on_host(f, slab, first));
    }
}

/* Factors a strip, and applies its swaps and its elimination to the rest of its slab. */
static void factor_strip(const factoring *f, span slab, span strip)
{
    queue *gpu = f->pass.transfers->gpu;
    span own = pivotal(f, strip), rest = {own.end, slab.end};
    if (own.first == own.end)
        return;
    view lower = on_gpu(f, slab, own, own.first);
    factor_in_place(gpu, lower, row_range(f->pivots, own.first, own.end), FOR_ANY_USE);
    for (span s = swaps_from(f, own, own.first); s.first < s.end && queue_ok(gpu); s = swaps_from(f, own, s.end))
        gpu->backend->lu->compose_moves(gpu, row_range(f->pivots, s.first, s.end), s.first - own.first,
                                        row_range(f->moves, s.first, s.end));
    move_rows(f, own, slab, rest);
    eliminate_on_gpu(gpu, lower, true, on_gpu(f, slab, rest, own.first));
}

/* Factors the slab that is on the GPU. Afterwards it is on the host, and the next slab is on the GPU. */
static void factor_slab(const factoring *f, span slab)
{
    transfer_pipeline *transfers = f->pass.transfers;
    span next = slab_from(f, slab.end), vacated = {next.first, next.first};
    int64_t top = pivotal(f, slab).first;
    for (int64_t first = slab.first; first < slab.end && queue_ok(transfers->gpu); first += f->strip_width) {
        span strip = strip_from(f, first);
        download_number earlier_strips = transfers->downloads;
        begin_step(transfers);
        factor_strip(f, slab, strip);
        inspect(transfers->gpu, on_gpu(f, slab, within_a(f, strip), 0), INSPECT_RESULT, f->finding);
        step_number step = end_step(transfers);
        download(transfers, on_host(f, strip, top), on_gpu(f, slab, strip, top));

        await_download(transfers, earlier_strips);
        vacated = (span){vacated.end, smaller(next.first + first - slab.first, next.end)};
        load(f, next, vacated, step - 1);
    }
    await_download(transfers, transfers->downloads);
    load(f, next, (span){vacated.end, next.end}, transfers->steps);
}

static void finish_on_host(const factoring *f, view pivots, factor_use use)
{
    for (int64_t first = 0; first < pivots.rows; first = strip_from(f, first).end)
        for (int64_t row = first; row < pivotal(f, strip_from(f, first)).end; row++)
            *(int32_t *)entry_address(pivots, row, 0, 0) += (int32_t)first;
    const transfer_pipeline *transfers = f->pass.transfers;
    for (span s = strip_from(f, 0); use == FOR_ANY_USE && s.end < pivots.rows && queue_ok(transfers->gpu);
         s = strip_from(f, s.end)) {
        transfers->host->swap_rows(transfers->cpu, on_host(f, s, s.end), row_range(pivots, s.end, pivots.rows), s.end);
        poll_listener(transfers->gpu);
    }
}

int32_t factor_by_slabs(transfer_pipeline *transfers, view a, view packed, view pivots, factor_use use)
{
    queue *gpu = transfers->gpu;
    int mark = scratch_mark(gpu);
    int32_t found = FOUND_NOTHING;
    factoring f = {.a = a, .packed = packed};
    f.pivots = scratch_integers(gpu, pivots.rows, 1, 1);
    f.moves = scratch_integers(gpu, pivots.rows, 2, 1);
    f.finding = scratch_findings(gpu, 1);
    f.pass = start_slab_pass(transfers, shaped_like(packed));
    f.strip_width = round_up(divide_up(f.pass.slab.cols, MAX_STRIPS), f.pass.panel_width);

    span slab = slab_from(&f, 0);
    load(&f, slab, slab, 0);
    for (; slab.first < slab.end && queue_ok(gpu); slab = slab_from(&f, slab.end)) {
        apply_earlier_slabs(&f, slab);
        factor_slab(&f, slab);
    }
    download(transfers, pivots, f.pivots);
    download(transfers, crout_by_cols(&found, 1, 1), f.finding);
    close_transfers(transfers);
    scratch_release(gpu, mark);
    if (!queue_ok(gpu))
        return FOUND_NOT_FINITE;
    finish_on_host(&f, pivots, use);
    return found == FOUND_NOTHING ? transfers->host->first_zero(col_range(packed, 0, a.cols)) : FOUND_NOT_FINITE;
}

#include "checking/residual.h"

#include "algorithms/product.h"

enum { PANEL_COLUMNS = 256 };

static view scales_within(view all, int64_t first, int64_t end)
{
    return is_empty(all) ? all : row_range(all, first, end);
}

/* For many columns, products pay for scaling A a panel at a time. */
static void residual_by_products(queue *q, view whole, scale_exponents scales, residual_views v, int64_t max_width)
{
    int mark = scratch_mark(q);
    int64_t n = whole.rows, count = v.x.count;
    int64_t width = block_size(q, smaller(PANEL_COLUMNS, max_width));
    view a = distinct_members(whole);
    view panel = scratch_view(q, padded(shaped(v.x.type, n, width, a.count, runs_along_rows(a))));
    view panel_sizes = scratch_view(q, padded(shaped(CROUT_F64, n, width, a.count, runs_along_rows(a))));
    view x_sizes = scratch_view(q, v.w);

    copy(q, v.r, v.b);
    take_sizes(q, v.w, v.b, unscaled());
    take_sizes(q, x_sizes, v.x, unscaled());
    for (int64_t first = 0; first < n && queue_ok(q); first += width) {
        int64_t end = smaller(first + width, n);
        scale_exponents by = {members(scales.rows, 0, a.count),
                              members(scales_within(scales.cols, first, end), 0, a.count)};
        view entries = col_range(panel, 0, end - first), sizes = col_range(panel_sizes, 0, end - first);
        rescale(q, entries, col_range(a, first, end), by);
        take_sizes(q, sizes, entries, unscaled());
        subtract_product(q, v.r, broadcast(entries, count), row_range(v.x, first, end));
        multiply(q, v.w, real_scalar(1), broadcast(sizes, count), row_range(x_sizes, first, end), real_scalar(1));
    }
    scratch_release(q, mark);
}

static bool takes_products(int64_t columns, settings s)
{
    return columns > (s.shrunk_block ? 2 : MAX_RESIDUAL_COLUMNS);
}

void find_residual(queue *q, view a, scale_exponents scales, residual_views v, int64_t max_width)
{
    if (takes_products(v.x.cols, q->settings))
        residual_by_products(q, a, scales, v, smaller(max_width, a.cols));
    else
        residual_by_passes(q, a, scales, v);
}

int64_t residual_bytes(view x, settings s)
{
    if (!takes_products(x.cols, s))
        return 0;
    int64_t height = padded(shaped(CROUT_F64, x.rows, x.rows, 1, false)).col_stride;
    int64_t width = padded(shaped(CROUT_F64, smaller(PANEL_COLUMNS, x.rows), x.rows, 1, false)).col_stride;
    return height * width * (entry_bytes(double_type(x.type)) + (int64_t)sizeof(double));
}

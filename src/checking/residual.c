#include "checking/residual.h"

#include "algorithms/folding.h"
#include "algorithms/product.h"

bool takes_products(const queue *q, view a, view x)
{
    int64_t columns = x.cols * (is_worth_folding(q, a, x, x) ? x.count : 1);
    return columns > max_columns_by_passes(q->settings);
}

view panel_shape_for(view a, int64_t height)
{
    return padded(
        shaped(double_type(a.type), smaller(height, a.rows), a.cols, distinct_members(a).count, runs_along_rows(a)));
}

/* The scales of these rows of the distinct members of A. */
static scale_exponents scales_within(scale_exponents all, view a, int64_t first, int64_t end)
{
    int64_t count = distinct_members(a).count;
    return (scale_exponents){members(is_empty(all.rows) ? all.rows : row_range(all.rows, first, end), 0, count),
                             members(all.cols, 0, count)};
}

/* out += sign S x, where S is the scaled A or, with a sign of 1, its sizes. */
static void add_products(queue *q, view out, int sign, view a, scale_exponents scales, view x, view panel)
{
    for (int64_t first = 0; first < a.rows && queue_ok(q); first += panel.rows) {
        int64_t end = smaller(first + panel.rows, a.rows);
        view rows = row_range(panel, 0, end - first);
        (sign > 0 ? take_sizes : rescale)(q, rows, row_range(distinct_members(a), first, end),
                                          scales_within(scales, a, first, end));
        multiply(q, row_range(out, first, end), real_scalar(sign), broadcast(rows, x.count), x, real_scalar(1));
    }
}

void residual_by_products(queue *q, view a, scale_exponents scales, residual_views v, view panel)
{
    rescale(q, v.r, v.b, unscaled());
    add_products(q, v.r, -1, a, scales, v.x, panel);
}

void sizes_by_products(queue *q, view a, scale_exponents scales, residual_views v, view x_sizes, view panel)
{
    panel.type = CROUT_F64;
    take_sizes(q, v.w, v.b, unscaled());
    add_products(q, v.w, 1, a, scales, x_sizes, panel);
}

view scaled_row_sums(queue *q, view a, scale_exponents scales)
{
    return broadcast(reduce_rows(q, REDUCE_SUM, distinct_members(a), scales_within(scales, a, 0, a.rows)), a.count);
}

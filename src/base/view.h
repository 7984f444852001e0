/* View arithmetic for views that have been checked. Nothing here touches an entry. */
#ifndef CROUT_BASE_VIEW_H
#define CROUT_BASE_VIEW_H

#include "base/scalar.h"

typedef crout_view view;

typedef struct halves {
    view top, bottom;
} halves;

typedef struct quadrants {
    view top_left, top_right, bottom_left, bottom_right;
} quadrants;

static inline bool is_empty(view a)
{
    return a.rows == 0 || a.cols == 0 || a.count == 0;
}

static inline bool is_conjugated(view a)
{
    return is_complex(a.type) && (a.flags & CROUT_VIEW_CONJUGATED) != 0;
}

static inline int64_t distance(int64_t stride)
{
    return stride < 0 ? -stride : stride;
}

/* Whether the entries of a row lie closer together than those of a column. */
static inline bool runs_along_rows(view a)
{
    return a.cols > 1 && (a.rows <= 1 || distance(a.col_stride) < distance(a.row_stride));
}

static inline void *entry_address(view a, int64_t row, int64_t col, int64_t member)
{
    int64_t offset = row * a.row_stride + col * a.col_stride + member * a.batch_stride;
    return (char *)a.data + offset * entry_bytes(a.type);
}

static inline view block(view a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    a.rows = rows;
    a.cols = cols;
    if (a.data && !is_empty(a))
        a.data = entry_address(a, row, col, 0);
    return a;
}

static inline view row_range(view a, int64_t first, int64_t end)
{
    return block(a, first, 0, end - first, a.cols);
}

static inline view col_range(view a, int64_t first, int64_t end)
{
    return block(a, 0, first, a.rows, end - first);
}

static inline view members(view a, int64_t first, int64_t count)
{
    a.count = count;
    if (a.data && !is_empty(a))
        a.data = entry_address(a, 0, 0, first);
    return a;
}

/* A single matrix as a batch that repeats it. */
static inline view broadcast(view a, int64_t count)
{
    if (a.count == 1)
        a.batch_stride = 0;
    a.count = count;
    return a;
}

/* Undoes broadcast. */
static inline view distinct_members(view a)
{
    if (a.batch_stride == 0 && a.count > 1)
        a.count = 1;
    return a;
}

static inline view transposed(view a)
{
    view t = a;
    t.rows = a.cols;
    t.cols = a.rows;
    t.row_stride = a.col_stride;
    t.col_stride = a.row_stride;
    return t;
}

static inline view conjugated(view a)
{
    a.flags ^= CROUT_VIEW_CONJUGATED;
    return a;
}

static inline view adjoint(view a)
{
    return conjugated(transposed(a));
}

static inline view rows_reversed(view a)
{
    if (a.data && !is_empty(a))
        a.data = entry_address(a, a.rows - 1, 0, 0);
    a.row_stride = -a.row_stride;
    return a;
}

static inline view cols_reversed(view a)
{
    return transposed(rows_reversed(transposed(a)));
}

/* Turns an upper triangle into a lower one. */
static inline view reversed(view a)
{
    return rows_reversed(cols_reversed(a));
}

/* The diagonal, as a column. */
static inline view diagonal(view a)
{
    a.rows = smaller(a.rows, a.cols);
    a.cols = 1;
    a.row_stride += a.col_stride;
    return a;
}

static inline halves split_rows(view a, int64_t top_rows)
{
    halves parts = {row_range(a, 0, top_rows), row_range(a, top_rows, a.rows)};
    return parts;
}

static inline quadrants split_diagonal(view a, int64_t size)
{
    halves rows = split_rows(a, size);
    quadrants parts = {col_range(rows.top, 0, size), col_range(rows.top, size, a.cols), col_range(rows.bottom, 0, size),
                       col_range(rows.bottom, size, a.cols)};
    return parts;
}

/* A packed host view with no data yet. */
static inline view shaped(int type, int64_t rows, int64_t cols, int64_t count, bool by_rows)
{
    view made = {NULL, type, CROUT_CPU, 0, rows, cols, count, by_rows ? cols : 1, by_rows ? 1 : rows, rows * cols, {0}};
    return made;
}

/* A's type, shape and direction, packed and with no data yet. */
static inline view shaped_like(view a)
{
    return shaped(a.type, a.rows, a.cols, a.count, runs_along_rows(a));
}

/* A shape whose rows or columns, if they are long, all start on a cache line. */
static inline view padded(view shape)
{
    int64_t line = 128 / entry_bytes(shape.type);
    bool by_rows = runs_along_rows(shape);
    int64_t length = by_rows ? shape.cols : shape.rows, lines = by_rows ? shape.rows : shape.cols;
    if (lines > 1 && length > 128) {
        *(by_rows ? &shape.row_stride : &shape.col_stride) = round_up(length, line);
        shape.batch_stride = round_up(length, line) * lines;
    }
    return shape;
}

static inline int64_t packed_bytes(view a)
{
    return a.rows * a.cols * a.count * entry_bytes(a.type);
}

/* Whether two views put every entry at the same offset from their first. */
static inline bool same_layout(view a, view b)
{
    return a.type == b.type && a.rows == b.rows && a.cols == b.cols && a.count == b.count &&
           (a.rows <= 1 || a.row_stride == b.row_stride) && (a.cols <= 1 || a.col_stride == b.col_stride) &&
           (a.count <= 1 || a.batch_stride == b.batch_stride);
}

static inline bool same_entries(view a, view b)
{
    return a.data == b.data && a.device == b.device && same_layout(a, b);
}

#endif

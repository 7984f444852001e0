/* LU, substitution and the inverse of small matrices, with a matrix in each lane. Entries are finished one at a time,
 * by dot products that stay in registers (Crout's order), so each is stored once. */
#pragma once

#include "cpu/typed/pack.h"

enum { DOTS = 8 / PARTS };

INLINE void subtract_dots(grid y, grid a, grid x, int64_t first, int count)
{
    pack sums[DOTS];
    UNROLLED
    for (int i = 0; i < count; i++)
        sums[i] = *cell(y, first + i, 0);
    for (int64_t k = 0; k < a.cols; k++) {
        UNROLLED
        for (int i = 0; i < count; i++)
            sums[i] = pack_minus_product(sums[i], *cell(a, first + i, k), *cell(x, k, 0));
    }
    UNROLLED
    for (int i = 0; i < count; i++)
        *cell(y, first + i, 0) = sums[i];
}

/* y -= a x, for columns x and y. */
INLINE void subtract_column_product(grid y, grid a, grid x)
{
    if (a.cols == 0)
        return;
    int64_t i = 0;
    for (; i + DOTS <= y.rows; i += DOTS)
        subtract_dots(y, a, x, i, DOTS);
    UNROLLED
    for (int shift = 1; shift <= __builtin_ctz(DOTS); shift++) {
        if (y.rows & DOTS >> shift) {
            subtract_dots(y, a, x, i, DOTS >> shift);
            i += DOTS >> shift;
        }
    }
}

static void subtract_grid_product(grid c, grid a, grid b)
{
    for (int64_t j = 0; j < c.cols; j++)
        subtract_column_product(subgrid(c, 0, j, c.rows, 1), a, subgrid(b, 0, j, b.rows, 1));
}

static void fill_grid(grid g, entry value)
{
    g = distance(g.across) < distance(g.down) ? flipped_grid(g) : g;
    for (int64_t j = 0; j < g.cols; j++) {
        for (int64_t i = 0; i < g.rows; i++)
            *cell(g, i, j) = pack_of(value);
    }
}

/* A row that some lanes swap with. */
typedef struct partner {
    mask lanes;
    int64_t offset;
} partner;

INLINE void swap_in_columns(pack *top, int64_t across, int width, const partner *partners, int64_t count)
{
    pack kept[DOTS / 2];
    UNROLLED
    for (int j = 0; j < width; j++)
        kept[j] = top[j * across];
    for (int64_t i = 0; i < count; i++) {
        partner p = partners[i];
        UNROLLED
        for (int j = 0; j < width; j++) {
            pack other = top[p.offset + j * across];
            top[p.offset + j * across] = choose_pack(p.lanes, kept[j], other);
            kept[j] = choose_pack(p.lanes, other, kept[j]);
        }
    }
    UNROLLED
    for (int j = 0; j < width; j++)
        top[j * across] = kept[j];
}

/* Swaps row k with each lane's own pivot row. It visits the rows below k or the lanes in use, whichever are fewer. */
INLINE void swap_lane_rows(grid g, int64_t k, vector pivots, int64_t lanes)
{
    partner partners[LANES];
    int64_t below = g.rows - k - 1, count = smaller(below, lanes);
    mask served = no_lanes();
    for (int64_t i = 0; i < count; i++) {
        real row = below <= lanes ? (real)(k + 1 + i) : pivots[i];
        partners[i] = (partner){equal(pivots, splat(row)) & ~served, ((int64_t)row - k) * g.down};
        served |= partners[i].lanes;
    }
    int64_t j = 0;
    for (; count > 0 && j + DOTS / 2 <= g.cols; j += DOTS / 2)
        swap_in_columns(cell(g, k, j), g.across, DOTS / 2, partners, count);
    for (; count > 0 && j < g.cols; j++)
        swap_in_columns(cell(g, k, j), g.across, 1, partners, count);
}

/* The factors of a group. Row numbers are kept as reals, so that they share masks with the entries. */
typedef struct lane_factors {
    grid lu;
    vector *pivots;
    int64_t lanes;
} lane_factors;

/* Memory that the next group will need. It is prefetched bit by bit, so that it arrives behind the arithmetic. */
typedef struct upcoming {
    const char *next;
    int64_t bytes_a_step;
} upcoming;

enum { CACHE_LINE = 64, UPCOMING_STREAMS = 2 };

INLINE void fetch_some(upcoming *memory)
{
    for (int64_t done = 0; done < memory->bytes_a_step; done += CACHE_LINE)
        __builtin_prefetch(memory->next + done, 0, 2);
    memory->next += memory->bytes_a_step;
}

/* Turns g into P g or, if `backwards`, P' g. */
static void permute_grid(const lane_factors *f, grid g, bool backwards)
{
    for (int64_t k = 0; k < g.rows - 1; k++) {
        int64_t row = backwards ? g.rows - 2 - k : k;
        swap_lane_rows(g, row, f->pivots[row], f->lanes);
    }
}

static void factor_grid(const lane_factors *f, upcoming memory[UPCOMING_STREAMS])
{
    grid a = f->lu, turned = flipped_grid(a);
    for (int64_t k = 0; k < smaller(a.rows, a.cols); k++) {
        fetch_some(&memory[0]);
        grid column = subgrid(a, k, k, a.rows - k, 1);
        subtract_column_product(column, subgrid(a, k, 0, column.rows, k), subgrid(a, 0, k, k, 1));

        vector largest = pack_size(*column.data), best = splat((real)k), row = best;
        for (int64_t i = 1; i < column.rows; i++) {
            vector size = pack_size(*cell(column, i, 0));
            row += 1;
            best = choose(less(largest, size), row, best);
            largest = maximum(largest, size);
        }
        f->pivots[k] = best;
        swap_lane_rows(a, k, best, f->lanes);

        pack pivot = choose_pack(equal(largest, splat(0)), real_pack(1), *column.data);
        for (int64_t i = 1; i < column.rows; i++)
            *cell(column, i, 0) = pack_quotient(*cell(column, i, 0), pivot);
        fetch_some(&memory[1]);
        int64_t rest = a.cols - k - 1;
        subtract_column_product(subgrid(turned, k + 1, k, rest, 1), subgrid(turned, k + 1, 0, rest, k),
                                subgrid(turned, 0, k, k, 1));
    }
}

typedef enum diagonal_kind { UNIT_DIAGONAL, PLAIN_DIAGONAL, INVERTED_DIAGONAL } diagonal_kind;

/* L X = B in place, a row of X at a time. */
static void substitute_grid(grid l, diagonal_kind kind, grid b)
{
    grid turned = flipped_grid(b);
    for (int64_t i = 0; i < b.rows; i++) {
        grid row = subgrid(turned, 0, i, b.cols, 1);
        subtract_column_product(row, subgrid(turned, 0, 0, b.cols, i), flipped_grid(subgrid(l, i, 0, 1, i)));
        if (kind == UNIT_DIAGONAL)
            continue;
        pack on_diagonal = *cell(l, i, i);
        for (int64_t j = 0; j < b.cols; j++) {
            pack *x = cell(row, j, 0);
            *x = kind == PLAIN_DIAGONAL ? pack_quotient(*x, on_diagonal) : pack_product(*x, on_diagonal);
        }
    }
}

static void solve_grid(const lane_factors *f, grid b)
{
    permute_grid(f, b, false);
    substitute_grid(f->lu, UNIT_DIAGONAL, b);
    substitute_grid(reversed_grid(f->lu), PLAIN_DIAGONAL, upside_down_grid(b));
}

/* The inverse of L U. Each of its rows solves x L U = e, which is what keeps X A - I small. It leaves the reciprocals
 * of the pivots in the factors: they are entries of U's inverse, so they overflow only where that does. */
static void invert_factors(grid factors, grid x)
{
    int64_t n = x.rows, band = n <= 2L * DOTS ? DOTS / 2 : DOTS;
    grid lu = flipped_grid(factors), rows = flipped_grid(x);
    fill_grid(x, make_entry(0, 0));
    for (int64_t i = 0; i < n; i++) {
        *cell(x, i, i) = real_pack(1);
        *cell(lu, i, i) = pack_quotient(real_pack(1), *cell(lu, i, i));
    }
    for (int64_t first = 0; first < n; first += band) {
        int64_t width = smaller(band, n - first), rest = n - first;
        substitute_grid(subgrid(lu, first, first, rest, rest), INVERTED_DIAGONAL,
                        subgrid(rows, first, first, rest, width));
        substitute_grid(reversed_grid(lu), UNIT_DIAGONAL, upside_down_grid(subgrid(rows, 0, first, n, width)));
    }
}

INLINE void invert_grid(const lane_factors *f, grid x)
{
    invert_factors(f->lu, x);
    permute_grid(f, flipped_grid(x), true);
}

static mask not_finite(grid g)
{
    g = distance(g.across) < distance(g.down) ? flipped_grid(g) : g;
    integers seen = {0};
    for (int64_t j = 0; j < g.cols; j++) {
        for (int64_t i = 0; i < g.rows; i++)
            seen |= (integers)(re(*cell(g, i, j)) * 0) | (integers)(im(*cell(g, i, j)) * 0);
    }
    return is_nan((vector)seen);
}

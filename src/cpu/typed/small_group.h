/* One group of a small batch: its operands as grids, and its verdicts. */
#pragma once

#include "cpu/typed/grid_definite.h"
#include "cpu/typed/lanes.h"

typedef struct small_group {
    const small_job *job;
    int64_t first, lanes;
    pack *unused;   /* the rest of the workspace */
    mask bad_input; /* NaN or Inf in the factors, or in a triangle */
    mask bad_result;
    vector first_zero; /* the number of the first zero pivot or, in a definite matrix, nonpositive one; or -1 */
} small_group;

INLINE group members_in(const small_group *g, const view *batch)
{
    return (group){matrix_of(*batch, g->first), batch->batch_stride, g->lanes};
}

INLINE pack *take_packs(small_group *g, int64_t count)
{
    g->unused += count;
    return g->unused - count;
}

/* A grid runs in its view's direction, so that it moves in long lines, and is padded where its lines would share cache
 * sets. */
INLINE grid grid_like(small_group *g, const view *batch)
{
    bool by_rows = runs_along_rows(*batch);
    int64_t length = by_rows ? batch->cols : batch->rows, step = length + (length % 16 == 0);
    pack *data = take_packs(g, step * (by_rows ? batch->rows : batch->cols));
    return (grid){data, batch->rows, batch->cols, by_rows ? step : 1, by_rows ? 1 : step};
}

INLINE grid loaded_grid(small_group *g, const view *batch)
{
    grid loaded = grid_like(g, batch);
    load_grid(loaded, members_in(g, batch));
    return loaded;
}

static void note_zero_pivots(small_group *g, grid a)
{
    /* The zero that is visited last is kept, so the loop ends at the first pivot as the caller counts. */
    int64_t count = smaller(a.rows, a.cols);
    for (int64_t i = 0; i < count; i++) {
        int64_t k = g->job->sink->pivots_reversed_from ? i : count - 1 - i;
        g->first_zero = choose(equal(pack_size(*cell(a, k, k)), splat(0)), splat((real)k), g->first_zero);
    }
}

/* Loads A, and reads nothing of it but the triangle. */
static grid loaded_triangle(small_group *g)
{
    grid l = grid_like(g, g->job->a);
    group whole = members_in(g, g->job->a), strip = whole;
    int64_t skipped = g->job->unit;
    bool by_rows = lies_along_rows(whole.first);
    for (int64_t k = 0; k < l.rows - skipped; k++) {
        int64_t col = by_rows ? 0 : k, rows = by_rows ? 1 : l.rows - skipped - k, cols = by_rows ? k + 1 : 1;
        grid part = subgrid(l, k + skipped, col, rows, cols);
        strip.first = submatrix(whole.first, k + skipped, col, rows, cols);
        load_grid(part, strip);
        g->bad_input |= not_finite(part);
    }
    if (!g->job->unit)
        note_zero_pivots(g, l);
    return l;
}

/* The first pivot that isn't positive and finite decides what is wrong. */
static void note_indefinite_pivots(small_group *g, grid a)
{
    for (int64_t k = a.rows - 1; k >= 0; k--) {
        vector pivot = re(*cell(a, k, k));
        mask overflowed = is_nan(pivot * 0), nonpositive = at_most(pivot, splat(0)) & ~overflowed;
        g->first_zero = choose(nonpositive, splat((real)k), choose(overflowed, splat(-1), g->first_zero));
        g->bad_input = (g->bad_input | overflowed) & ~nonpositive;
    }
}

/* The next group's members, if there is one and they are packed. */
INLINE upcoming next_group_of(const small_group *g, const view *batch, int64_t steps)
{
    int64_t next = g->first + LANES;
    if (!batch || batch->batch_stride != batch->rows * batch->cols || next + LANES > batch->count)
        return (upcoming){(char *)g->job->a->data, 0};
    int bytes = (int)(batch->batch_stride * LANES * (int64_t)sizeof(entry));
    return (upcoming){(char *)matrix_of(*batch, next).data, bytes / (int)steps};
}

INLINE void fetch_next_group(const small_group *g, const view *batch)
{
    upcoming memory = next_group_of(g, batch, 1);
    fetch_some(&memory);
}

static lane_factors factor_group(small_group *g, grid a)
{
    lane_factors f = {a, (vector *)take_packs(g, a.rows), g->lanes};
    int64_t steps = smaller(a.rows, a.cols);
    upcoming memory[] = {next_group_of(g, g->job->a, steps), next_group_of(g, g->job->out, steps)};
    if (g->job->is_definite) {
        factor_definite_grid(&f, memory);
        note_indefinite_pivots(g, a);
    } else {
        factor_grid(&f, memory);
        g->bad_input = not_finite(a);
        note_zero_pivots(g, a);
    }
    return f;
}

INLINE mask spoilt_lanes(const small_group *g)
{
    return g->bad_input | less(splat(-1), g->first_zero);
}

INLINE int32_t finding_in_lane(const small_group *g, int slot)
{
    if (mask_bits(g->bad_input) >> slot & 1)
        return FOUND_NOT_FINITE;
    if (g->first_zero[slot] >= 0)
        return finding_at(g->job->is_definite ? FINDING_NOT_DEFINITE : FINDING_ZERO_PIVOT,
                          (int64_t)g->first_zero[slot]);
    return mask_bits(g->bad_result) >> slot & 1 ? FOUND_BAD_RESULT : FOUND_NOTHING;
}

static void report_group(const small_group *g)
{
    if (!g->job->sink->reports && !any(spoilt_lanes(g) | g->bad_result))
        return;
    for (int slot = 0; slot < g->lanes; slot++)
        deliver_report(*g->job->sink, g->first + slot, report_of(finding_in_lane(g, slot)));
}

/* Stores a solution or inverse, with NaN for the members that have none. */
static void deliver_result(small_group *g, grid x)
{
    mask spoilt = spoilt_lanes(g);
    g->bad_result = not_finite(x);
    for (int64_t j = 0; any(spoilt) && j < x.cols; j++) {
        for (int64_t i = 0; i < x.rows; i++)
            *cell(x, i, j) = choose_pack(spoilt, pack_of(make_entry(NAN, NAN)), *cell(x, i, j));
    }
    store_grid(members_in(g, g->job->out), x);
}

static grid inverse_of_group(small_group *g, const lane_factors *f)
{
    grid x = grid_like(g, g->job->out);
    invert_grid(f, x);
    if (g->job->is_definite)
        mirror_grid(x);
    return x;
}

/* A's determinants are those of the factors times 2^exponents. */
static void deliver_determinants(const small_group *g, const lane_factors *f, vector exponents)
{
    vector signs = choose(g->job->is_definite ? spoilt_lanes(g) : g->bad_input, splat(NAN), splat(1));
    for (int64_t k = 0; k < f->lu.rows; k++)
        signs = choose(equal(f->pivots[k], splat((real)k)), signs, -signs);
    for (int slot = 0; slot < g->lanes; slot++) {
        crout_determinant d = {{signs[slot], 0}, (int64_t)exponents[slot]};
        for (int64_t k = 0; k < f->lu.rows; k++) {
            const pack *pivot = cell(f->lu, k, k);
            d = extend_determinant(d, (scalar){pivot->part[0][slot], PARTS == 2 ? pivot->part[PARTS - 1][slot] : 0});
        }
        deliver_determinant(*g->job->determinants, g->first + slot, make_determinant(d.mantissa, d.exponent));
    }
}

/* Solves from the factors of small matrices, a group in lanes or one member at a time. */
#pragma once

#include "cpu/typed/factor.h"
#include "cpu/typed/small_group.h"

/* What is known of a member's factors before their entries are looked at. */
static int32_t given_finding(const triangle_pair *f, int64_t member)
{
    if (f->findings.data)
        return *integer_at(f->findings, 0, 0, member);
    for (int64_t k = 0; f->pivots.data && k < f->pivots.rows; k++) {
        int32_t pivot = *integer_at(f->pivots, k, 0, member);
        if (pivot < 0 || pivot >= f->pivots.rows)
            return FOUND_BAD_PIVOTS;
    }
    return FOUND_NOTHING;
}

/* permute_grid for a caller's pivots, which may point upwards too. */
static void swap_any_lane_rows(const lane_factors *f, grid x, bool backwards)
{
    mask upwards = no_lanes();
    for (int64_t k = 0; k < x.rows; k++)
        upwards |= less(f->pivots[k], splat((real)k));
    if (!any(upwards)) {
        permute_grid(f, x, backwards);
        return;
    }
    for (int64_t turn = 0; turn < x.rows; turn++) {
        int64_t k = backwards ? x.rows - 1 - turn : turn;
        for (int64_t i = 0; i < x.rows; i++) {
            partner p = {equal(f->pivots[k], splat((real)i)), (i - k) * x.down};
            for (int64_t j = 0; i != k && j < x.cols; j++)
                swap_in_columns(cell(x, k, j), x.across, 1, &p, 1);
        }
    }
}

static void conjugate_grid(grid x)
{
    for (int64_t j = 0; PARTS == 2 && j < x.cols; j++) {
        for (int64_t i = 0; i < x.rows; i++)
            *cell(x, i, j) = pack_conjugate(*cell(x, i, j));
    }
}

static grid solved_with_root(small_group *g)
{
    grid l = loaded_triangle(g), x = loaded_grid(g, g->job->b);
    substitute_grid(l, PLAIN_DIAGONAL, x);
    conjugate_grid(x);
    substitute_grid(reversed_grid(flipped_grid(l)), PLAIN_DIAGONAL, upside_down_grid(x));
    conjugate_grid(x);
    return x;
}

static grid solved_with_lu(small_group *g, const int32_t *given)
{
    const triangle_pair *pair = g->job->factors;
    lane_factors f = {loaded_grid(g, g->job->a), (vector *)take_packs(g, pair->pivots.rows), g->lanes};
    fetch_next_group(g, g->job->a);
    for (int64_t k = 0; k < f.lu.rows; k++) {
        f.pivots[k] = splat((real)k);
        for (int slot = 0; slot < g->lanes; slot++)
            f.pivots[k][slot] =
                (real)(spoils_result(given[slot]) ? k : *integer_at(pair->pivots, k, 0, g->first + slot));
    }
    if (!pair->findings.data) {
        g->bad_input = not_finite(f.lu);
        note_zero_pivots(g, f.lu);
    }
    grid x = loaded_grid(g, g->job->b);
    if (!pair->transposed)
        swap_any_lane_rows(&f, x, false);
    substitute_grid(f.lu, pair->transposed ? PLAIN_DIAGONAL : UNIT_DIAGONAL, x);
    substitute_grid(reversed_grid(f.lu), pair->transposed ? UNIT_DIAGONAL : PLAIN_DIAGONAL, upside_down_grid(x));
    if (pair->transposed)
        swap_any_lane_rows(&f, x, true);
    return x;
}

static void solve_factored_group(small_group *g)
{
    int32_t given[LANES];
    vector faults = splat(0);
    for (int slot = 0; slot < g->lanes; slot++) {
        given[slot] = given_finding(g->job->factors, g->first + slot);
        faults[slot] = spoils_result(given[slot]);
    }
    grid x = g->job->factors->pivots.data ? solved_with_lu(g, given) : solved_with_root(g);
    g->bad_input |= less(splat(0), faults);
    deliver_result(g, x);
    for (int slot = 0; slot < g->lanes && (g->job->sink->reports || any(spoilt_lanes(g) | g->bad_result)); slot++)
        deliver_report(*g->job->sink, g->first + slot,
                       report_of(spoils_result(given[slot]) ? given[slot] : finding_in_lane(g, slot)));
}

static int32_t inspected_factors(matrix packed, bool is_lu)
{
    bool finite = !is_lu || is_finite(packed);
    for (int64_t j = 0; !is_lu && j < packed.cols; j++)
        finite = finite && is_finite(submatrix(packed, j, j, packed.rows - j, 1));
    return finite ? first_zero_pivot(packed) : FOUND_NOT_FINITE;
}

/* Solves in place for one member, unless its factors are spoilt, and returns their finding. */
static int32_t solve_factored_matrix(const triangle_pair *f, int64_t member, matrix x, void *workspace)
{
    bool is_lu = f->pivots.data != NULL;
    matrix lower = matrix_of(f->packed, member), upper = is_lu ? lower : flipped(lower);
    upper.conjugated ^= PARTS == 2 && !is_lu;
    int32_t finding = given_finding(f, member);
    if (!f->findings.data && !spoils_result(finding))
        finding = inspected_factors(lower, is_lu);
    if (spoils_result(finding))
        return finding;
    if (is_lu && !f->transposed)
        swap_matrix_rows(x, integer_at(f->pivots, 0, 0, member), f->pivots.row_stride, x.rows, 0);
    solve_lower(lower, is_lu && !f->transposed, x, workspace);
    solve_lower(reversed_matrix(upper), f->transposed, upside_down(x), workspace);
    for (int64_t k = x.rows - 1; f->transposed && k >= 0; k--)
        exchange_rows(x, k, *integer_at(f->pivots, k, 0, member));
    return finding;
}

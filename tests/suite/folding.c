/* Batches that share an operand, which become one product or one solve. */
#include "support/harness.h"
#include "support/trust.h"

/* Members 1 to 3 become what an emulated product's guard would reject, or would want more moduli for. */
static wide with_wild_members(wide batch)
{
    wide wild = wide_copy(batch);
    FOR_EACH_ENTRY (wild, i, j, m) {
        wide_number *entry = at(wild, i, j, m);
        if (m == 1)
            *entry = (i + j) % 7 ? rounded_to(wild.type, *entry * 0x1p-40) : *entry;
        else if (m == 2)
            *entry = i + j == 0 ? NAN : *entry;
        else if (m == 3)
            *entry = 0;
    }
    return wild;
}

static void expect_others_unchanged(wide before, wide after)
{
    for (int64_t m = 0; m < before.count; m++)
        if (m < 1 || m > 3)
            expect_same_bits(wide_member(after, m), wide_member(before, m), "a member beside wild ones");
}

/* Half of the shared matrix's entries are tiny, and some of the members' columns meet only those. */
static void try_product(int type, int64_t order, int64_t width, int64_t count, bool shares_a, test_layout layout)
{
    wide shared = uniform_matrix(type, order + 3, order, 1), own = uniform_matrix(type, order, width, count);
    FOR_EACH_ENTRY (shared, i, j, m)
        *at(shared, i, j, m) = rounded_to(type, *at(shared, i, j, m) * (i % 40 == 0 && j % 2 ? 0x1p-40 : 1));
    FOR_EACH_ENTRY (own, i, j, m)
        *at(own, i, j, m) *= m % 4 || i % 2;
    wide a = shares_a ? shared : wide_flipped(own, CROUT_TRANSPOSE);
    wide b = shares_a ? own : wide_flipped(shared, CROUT_TRANSPOSE), old = uniform_matrix(type, a.rows, b.cols, count);
    double beta = (double)(draw_bits() % 2) * 0x1p-40;
    view in_a = input_of(a, layout), in_b = input_of(b, layout), c = in_out_of(old, layout);
    if (!expect_ok(crout_mul_scaled(ctx, crout_real(-1), in_a, in_b, crout_real(beta), c)))
        return;
    wide before = fetched(c);
    expect_product(-1, a, b, beta, old, before);
    refill(shares_a ? in_b : in_a, with_wild_members(shares_a ? b : a));
    refill(c, old);
    expect_ok(crout_mul_scaled(ctx, crout_real(-1), in_a, in_b, crout_real(beta), c));
    expect_others_unchanged(before, fetched(c));
}

TEST(products_keep_their_members_apart, EVERYWHERE)
{
    const int shapes[][4] = {{40, 1, 9, 40}, {70, 4, 30, 40}, {33, 20, 5, 40}, {520, 3, 200, 300}, {1100, 1, 700, 700}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            for (int form = 0; form < 4; form++)
                if (begin_case(shapes[s][3], "one %s", form % 2 ? "A" : "B"))
                    try_product(type, shapes[s][0], shapes[s][1], shapes[s][2], form % 2,
                                form < 2   ? ANY_LAYOUT
                                : form % 2 ? BY_COLS
                                           : BY_ROWS);
}

TEST(solves_keep_their_members_apart, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_TRSM, TRY_LU_SOLVE, TRY_SOLVE, TRY_SOLVE_SPD};
    const int shapes[][4] = {{40, 1, 12, 20}, {50, 3, 6, 20}, {150, 2, 40, 60}, {700, 1, 900, 700}};
    FOR_EACH (k, kinds)
        FOR_EACH (s, shapes)
            for (int check = 0; check < 2; check++) {
                if (!begin_case(shapes[s][3], "%s, check %d", trial_names[kinds[k]], check))
                    continue;
                crout_set(ctx, CROUT_SETTING_CHECK, check);
                trial t = trial_data(kinds[k], draw_type(), shapes[s][0], shapes[s][1], 1);
                t.b = uniform_matrix(t.b.type, t.b.rows, t.b.cols, shapes[s][2]);
                place_trial(&t, ANY_LAYOUT);
                if (!expect_trial(&t))
                    continue;
                wide before = fetched(t.result);
                refill(t.in_b, with_wild_members(t.b));
                crout_report *reports = blank_reports(t.b.count);
                expect_status(CROUT_NOT_FINITE, run_trial(ctx, &t, reports));
                for (int64_t m = 0; m < t.b.count; m++)
                    expect_verdict(reports[m], m == 2 ? CROUT_NOT_FINITE : CROUT_OK, -1);
                expect_others_unchanged(before, fetched(t.result));
            }
}

/* An output may be the very same view as an input. Other overlap gives the right answer or a refusal. */
#include "support/harness.h"

static void try_in_place(trial t, bool over_b)
{
    place_trial(&t, ANY_LAYOUT);
    t.result = in_out_of(over_b ? t.b : stored_a(&t), ANY_LAYOUT);
    *(over_b ? &t.in_b : &t.in_a) = t.result;
    expect_trial(&t);
}

TEST(in_place, EVERYWHERE)
{
    const int shapes[][2] = {{5, 1}, {37, 1}, {130, 1}, {300, 1}, {4, 40}, {20, 5}, {45, 2}};
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes)
            for (int over_b = 0; over_b < 2; over_b++) {
                int n = shapes[s][0];
                if (kind == TRY_MUL || kind == TRY_GRAM || gives_determinant(kind) ||
                    !begin_case(n, "%s over %s", trial_names[kind], over_b ? "B, if any" : "A"))
                    continue;
                trial t = trial_data(kind, draw_type(), n, over_b ? draw_size(n) : n, shapes[s][1]);
                try_in_place(t, over_b && t.b.entries);
            }
}

TEST(one_view_for_everything, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_ADD, TRY_SOLVE};
    FOR_EACH (k, kinds)
        for (int count = 1; count <= 4; count += 3)
            if (begin_case(18, "%s", trial_names[kinds[k]])) {
                trial t = trial_data(kinds[k], draw_type(), 18, 18, count);
                t.b = t.a;
                t.in_a = t.in_b = t.result = in_out_of(t.a, ANY_LAYOUT);
                expect_trial(&t);
            }
}

static void expect_right_or_refused(const trial *t, view whole)
{
    wide before = fetched(whole);
    crout_status status = run_trial(ctx, t, NULL);
    if (status == CROUT_BAD_ARGUMENT) {
        expect_refusal(status, "overlap");
        expect_same_bits(fetched(whole), before, "the refused call's memory");
    } else if (expect_ok(status)) {
        expect_trial_result(t);
    }
}

TEST(partial_overlap, ON_EACH_PLACE)
{
    const char *const forms[] = {"shifted", "transposed", "one shared entry", "the same view"};
    FOR_EACH_TRIAL (kind)
        FOR_EACH (f, forms) {
            if (gives_determinant(kind) || !begin_case(24, "%s, %s", trial_names[kind], forms[f]))
                continue;
            trial t = placed_trial(kind, draw_type(), 12, 12, 1, BY_ROWS);
            view whole = in_out_of(uniform_matrix(t.a.type, 24, 24, 1), ANY_LAYOUT),
                 corner = block(whole, 0, 0, 12, 12);
            const view results[] = {block(whole, 1, 0, 12, 12), transposed(corner), block(whole, 11, 11, 12, 12),
                                    corner};
            refill(corner, t.b.entries ? t.b : t.a);
            *(t.b.entries ? &t.in_b : &t.in_a) = corner;
            t.result = results[f];
            expect_right_or_refused(&t, whole);
        }
}

TEST(disjoint_blocks_of_one_matrix, EVERYWHERE)
{
    FOR_EACH_TRIAL (kind)
        for (int round = 0; round < 4; round++) {
            if (gives_determinant(kind) || !begin_case(1, "%s", trial_names[kind]))
                continue;
            int64_t n = draw_size(smaller(case_size_limit(), 70));
            trial t = placed_trial(kind, draw_type(), n, n, 1 + round % 2, BY_ROWS);
            quadrants parts = split_diagonal(in_out_of(wide_zeros(t.a.type, 2 * n, 2 * n, t.a.count), ANY_DENSE), n);
            t.in_a = parts.bottom_left;
            t.in_b = parts.top_right;
            t.result = parts.bottom_right;
            refill_trial(&t, t);
            expect_trial(&t);
            expect_equal(fetched(parts.top_left), wide_zeros(t.a.type, n, n, 1), "the fourth block");
        }
}

TEST(interleaved_columns_are_disjoint, ON_EACH_PLACE)
{
    if (!begin_case(16, "inv"))
        return;
    trial t = trial_data(TRY_INV, CROUT_F64, 8, 0, 1);
    view whole = output_of(CROUT_F64, 8, 16, 1, BY_ROWS);
    t.in_a = crout_with_strides(block(whole, 0, 0, 8, 8), 16, 2, 0);
    t.result = crout_with_strides(block(whole, 0, 1, 8, 8), 16, 2, 0);
    refill_trial(&t, t);
    expect_trial(&t);
}

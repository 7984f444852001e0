/* Batches: every small size, great counts, broadcasting, and members that mind their own business. */
#include "support/harness.h"

/* Enough to fill a warp or a vector and leave a remainder, at little cost. */
static int64_t count_for(int64_t n)
{
    return n <= 4 ? 131 : n <= 8 ? 37 : n <= 16 ? 19 : n <= 32 ? 5 : 2;
}

static void try_every_size(trial_kind kind)
{
    for (int n = 1; n <= 70; n++)
        FOR_EACH_TYPE (type)
            if (begin_case(n, "%s", trial_names[kind])) {
                int64_t columns = draw_bits() % 2 ? draw_between(1, 3) : n;
                test_layout layout = draw_bits() % 2 ? ANY_LAYOUT : (test_layout)draw_between(BY_COLS, BY_ROWS);
                expect_trial_of(trial_data(kind, type, n, columns, count_for(n)), layout);
            }
}

TEST(every_size_mul, EVERYWHERE)
{
    try_every_size(TRY_MUL);
}

TEST(every_size_trsm, EVERYWHERE)
{
    try_every_size(TRY_TRSM);
}

TEST(every_size_lu, EVERYWHERE)
{
    try_every_size(TRY_LU);
}

TEST(every_size_solve, EVERYWHERE)
{
    try_every_size(TRY_SOLVE);
}

TEST(every_size_inv, EVERYWHERE)
{
    try_every_size(TRY_INV);
}

TEST(every_size_det, EVERYWHERE)
{
    try_every_size(TRY_DET);
}

TEST(every_size_qr, EVERYWHERE)
{
    try_every_size(TRY_QR);
}

TEST(every_size_lstsq, EVERYWHERE)
{
    try_every_size(TRY_LSTSQ);
}

TEST(every_size_cholesky, EVERYWHERE)
{
    try_every_size(TRY_CHOLESKY);
}

TEST(every_size_solve_spd, EVERYWHERE)
{
    try_every_size(TRY_SOLVE_SPD);
}

TEST(every_size_inv_spd, EVERYWHERE)
{
    try_every_size(TRY_INV_SPD);
}

TEST(every_size_det_spd, EVERYWHERE)
{
    try_every_size(TRY_DET_SPD);
}

TEST(larger_members, EVERYWHERE)
{
    const int sizes[] = {2, 12, 96, 128, 129, 200};
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, sizes)
            FOR_EACH_TYPE (type)
                if ((s + kind + type) % 2 && begin_case(sizes[s], "%s", trial_names[kind]))
                    expect_trial_of(trial_data(kind, type, sizes[s], draw_size(sizes[s] + 40), 3), ANY_DENSE);
}

TEST(more_members_than_a_grid_is_high, EVERYWHERE | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        if (begin_case(1, "%s", trial_names[kind])) {
            trial t = trial_data(kind, kind % 2 ? CROUT_F32 : CROUT_F64, 2, 1, 65600);
            if (kind >= TRY_LU && kind <= TRY_DET)
                t.a = shuffled_matrix(t.a.type, 2, t.a.count);
            expect_trial_of(t, ANY_DENSE);
        }
}

TEST(one_matrix_for_every_member, EVERYWHERE)
{
    const trial_kind kinds[] = {TRY_ADD, TRY_MUL, TRY_TRSM, TRY_LU_SOLVE, TRY_SOLVE, TRY_SOLVE_SPD};
    const int sizes[] = {3, 18, 40, 140};
    FOR_EACH (k, kinds)
        FOR_EACH (s, sizes)
            for (int form = 0; form < 4; form++) {
                bool of_a = form & 1, by_stride = form & 2;
                if ((kinds[k] == TRY_LU_SOLVE && of_a && by_stride) ||
                    !begin_case(sizes[s], "%s, one %s by %s", trial_names[kinds[k]], of_a ? "A" : "B",
                                by_stride ? "stride" : "count"))
                    continue;
                trial t = trial_data(kinds[k], draw_type(), sizes[s], 4, 5);
                (of_a ? &t.a : &t.b)->count = 1;
                place_trial(&t, ANY_LAYOUT);
                view *shared = of_a ? &t.in_a : &t.in_b;
                if (by_stride)
                    *shared = broadcast(*shared, 5);
                expect_trial(&t);
            }
}

static void fill_member(wide a, int64_t member, wide_number value)
{
    wide one = wide_member(a, member);
    for (int64_t e = 0; e < entry_count(one); e++)
        one.entries[e] = value;
}

static void try_bad_neighbours(trial_kind kind, int type, int64_t n)
{
    int64_t count = larger(count_for(n), 5), zero = 1, nan = 2, infinite = count - 1;
    trial t = placed_trial(kind, type, n, 2, count, ANY_DENSE), spoilt = t;
    if (!expect_ok(run_trial(ctx, &t, NULL)))
        return;
    wide before = fetched(t.result);

    spoilt.a = wide_copy(t.a);
    fill_member(spoilt.a, zero, 0);
    fill_member(spoilt.a, nan, NAN);
    *at(spoilt.a, n / 2, n / 2, infinite) = INFINITY;
    refill_trial(&t, spoilt);
    crout_report *reports = blank_reports(count);
    crout_status first = kind == TRY_DET || kind == TRY_QR       ? CROUT_NOT_FINITE
                         : kind == TRY_LSTSQ || kind == TRY_PINV ? CROUT_RANK_DEFICIENT
                         : kind < TRY_TRSM                       ? CROUT_OK
                                                                 : verdict_on_zero(kind);
    expect_status(first, run_trial(ctx, &t, reports));

    wide after = fetched(t.result);
    for (int64_t m = 0; m < count; m++) {
        crout_status verdict = m == zero                   ? verdict_on_zero(kind)
                               : m == nan || m == infinite ? CROUT_NOT_FINITE
                                                           : CROUT_OK;
        if (kind >= TRY_TRSM)
            expect_verdict(reports[m], verdict, m == zero ? 0 : -1);
        if (verdict == CROUT_OK)
            expect_same_bits(wide_member(after, m), wide_member(before, m), "a good member");
        else if (kind >= TRY_TRSM && kind != TRY_LU && !(kind == TRY_DET && m == zero))
            expect(wide_is_all_nan(wide_member(after, m)), "bad member %d is not all NaN", (int)m);
    }
}

TEST(bad_members_change_no_bit_of_the_others, EVERYWHERE)
{
    const int sizes[] = {1, 3, 7, 16, 29, 50, 135};
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, sizes)
            FOR_EACH_TYPE (type)
                if ((sizes[s] < 50 || (kind + type) % 4 == 0) && begin_case(sizes[s], "%s", trial_names[kind]))
                    try_bad_neighbours(kind, type, sizes[s]);
}

TEST(equal_members_get_equal_bits, EVERYWHERE)
{
    const int sizes[] = {3, 11, 33};
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, sizes) {
            if (!begin_case(sizes[s], "%s", trial_names[kind]))
                continue;
            trial t = trial_data(kind, draw_type(), sizes[s], 3, count_for(sizes[s]));
            FOR_EACH_ENTRY (t.a, i, j, m)
                *at(t.a, i, j, m) = *at(t.a, i, j, 0);
            if (t.b.entries)
                t.b.count = 1;
            place_trial(&t, ANY_DENSE);
            if (expect_ok(run_trial(ctx, &t, NULL))) {
                wide result = fetched(t.result);
                expect_same_bits(result, wide_member(result, 0), "the result");
            }
        }
}

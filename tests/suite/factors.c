/* Kept factors serve any number of later solves, the inverse and the determinant. */
#include "support/harness.h"
#include "support/trust.h"

static void free_factors(void *factors)
{
    crout_factors_free(*(crout_factors **)factors);
}

static crout_factors **factors_to_free(void)
{
    crout_factors **factors = case_memory(sizeof(void *));
    at_case_end(free_factors, factors);
    return factors;
}

static void expect_kept_determinants(const crout_factors *factors, wide a)
{
    view records = records_for(sizeof(crout_determinant), a.count);
    if (!expect_ok(crout_factors_det(ctx, factors, records.data, NULL)))
        return;
    const crout_determinant *found = fetched_records(records);
    wide signs = wide_zeros(a.type, 1, 1, a.count), logs = wide_copy(signs);
    for (int64_t m = 0; m < a.count; m++) {
        signs.entries[m] = complex_of(crout_determinant_sign(found[m]).re, crout_determinant_sign(found[m]).im);
        logs.entries[m] = crout_determinant_log(found[m]);
    }
    expect_determinants(a, signs, logs);
}

static void expect_all_uses(const crout_factors *factors, wide a)
{
    view inverse = output_like(a, ANY_LAYOUT);
    if (expect_ok(crout_factors_inv(ctx, factors, inverse, NULL)))
        expect_inverse(a, fetched(inverse));
    for (unsigned flags = 0; flags <= (CROUT_TRANSPOSE | CROUT_CONJUGATE); flags += CROUT_TRANSPOSE) {
        wide b = uniform_matrix(a.type, a.rows, draw_size(20), a.count == 1 ? draw_between(1, 2) : a.count);
        view x = in_out_of(b, ANY_LAYOUT);
        if (expect_ok(crout_factors_solve(ctx, flags, factors, x, x, NULL)))
            expect_solution(wide_flipped(a, flags), b, fetched(x));
    }
    expect_kept_determinants(factors, a);
}

/* The arguments are wiped afterwards, since the handle must not depend on them. */
static bool make_factors(wide a, bool from_lu, crout_factors **factors)
{
    view matrix = in_out_of(a, ANY_LAYOUT), pivots = pivots_for(a);
    bool made = from_lu ? expect_ok(crout_lu(ctx, matrix, matrix, pivots, NULL)) &&
                              expect_ok(crout_factors_from_lu(ctx, matrix, pivots, factors, NULL))
                        : expect_ok(crout_factor(ctx, matrix, factors, NULL));
    refill(matrix, wide_filled(a.type, a.rows, a.cols, a.count, NAN));
    refill(pivots, wide_zeros(CROUT_I32, a.rows, 1, a.count));
    return made;
}

TEST(every_use, EVERYWHERE)
{
    const int shapes[][2] = {{0, 1}, {1, 1}, {17, 1}, {66, 1}, {150, 1}, {6, 11}, {35, 3}};
    FOR_EACH (s, shapes)
        for (int from_lu = 0; from_lu < 2; from_lu++)
            FOR_EACH_TYPE (type)
                if ((s + from_lu + type) % 2 && begin_case(shapes[s][0], from_lu ? "factors_from_lu" : "factor")) {
                    wide a = shuffled_matrix(type, shapes[s][0], shapes[s][1]);
                    crout_factors **factors = factors_to_free();
                    if (make_factors(a, from_lu, factors))
                        expect_all_uses(*factors, a);
                }
}

TEST(every_use_of_a_definite_matrix, EVERYWHERE)
{
    const int shapes[][2] = {{0, 1}, {1, 1}, {17, 1}, {66, 1}, {150, 1}, {6, 11}, {35, 3}};
    FOR_EACH (s, shapes)
        for (int form = 0; form < 4; form++) {
            bool from_factor = form & 1;
            if (!begin_case(shapes[s][0], from_factor ? "factors_from_cholesky" : "factor_spd"))
                continue;
            trial t = trial_data(TRY_CHOLESKY, draw_type(), shapes[s][0], 0, shapes[s][1]);
            view matrix = in_out_of(stored_a(&t), ANY_LAYOUT);
            crout_factors **factors = factors_to_free();
            crout_set(ctx, CROUT_SETTING_CHECK, form / 2);
            if (from_factor && expect_ok(crout_cholesky(ctx, t.flags, matrix, matrix, NULL)))
                refill(matrix, wide_triangle_in_nan(fetched(matrix), t.flags));
            if (!expect_ok((from_factor ? crout_factors_from_cholesky : crout_factor_spd)(ctx, t.flags, matrix, factors,
                                                                                          NULL)))
                continue;
            refill(matrix, wide_filled(t.a.type, t.a.rows, t.a.cols, t.a.count, NAN));
            expect_all_uses(*factors, t.a);
        }
}

TEST(an_indefinite_member_keeps_its_verdict, EVERYWHERE)
{
    for (int check = 0; check < 2; check++) {
        if (!begin_case(9, "factor_spd, check %d", check))
            continue;
        trial t = trial_data(TRY_SOLVE_SPD, draw_type(), 9, 2, 3);
        *at(t.a, 4, 4, 1) = -1;
        place_trial(&t, ANY_LAYOUT);
        crout_factors **factors = factors_to_free();
        crout_report *reports = blank_reports(3);
        crout_determinant determinants[3];
        crout_set(ctx, CROUT_SETTING_CHECK, check);
        if (!expect_status(CROUT_NOT_POSITIVE_DEFINITE, crout_factor_spd(ctx, t.flags, t.in_a, factors, NULL)))
            continue;
        expect_status(CROUT_NOT_POSITIVE_DEFINITE, crout_factors_solve(ctx, 0, *factors, t.in_b, t.result, reports));
        expect_verdict(reports[1], CROUT_NOT_POSITIVE_DEFINITE, 4);
        EXPECT(wide_is_all_nan(wide_member(fetched(t.result), 1)));
        expect_solution(wide_member(t.a, 2), wide_member(t.b, 2), wide_member(fetched(t.result), 2));
        if (expect_status(CROUT_NOT_POSITIVE_DEFINITE, crout_factors_det(ctx, *factors, determinants, NULL)))
            EXPECT(determinants[0].mantissa.re > 0 && isnan(determinants[1].mantissa.re));
    }
}

TEST(a_singular_member_keeps_its_verdict, EVERYWHERE)
{
    FOR_EACH_TYPE (type) {
        if (!begin_case(9, "factor"))
            continue;
        trial t = trial_data(TRY_SOLVE, type, 9, 2, 3);
        for (int i = 0; i < 9; i++)
            *at(t.a, i, 4, 1) = 0;
        place_trial(&t, ANY_LAYOUT);
        crout_factors **factors = factors_to_free();
        crout_report *reports = blank_reports(3);
        if (!expect_status(CROUT_SINGULAR, crout_factor(ctx, t.in_a, factors, NULL)) || !EXPECT(*factors))
            continue;
        expect_status(CROUT_SINGULAR, crout_factors_solve(ctx, 0, *factors, t.in_b, t.result, reports));
        expect_verdict(reports[1], CROUT_SINGULAR, 4);
        expect_verdict(reports[2], CROUT_OK, -1);
        wide x = fetched(t.result);
        EXPECT(wide_is_all_nan(wide_member(x, 1)));
        expect_solution(wide_member(t.a, 2), wide_member(t.b, 2), wide_member(x, 2));

        crout_determinant determinants[3];
        if (expect_ok(crout_factors_det(ctx, *factors, determinants, NULL)))
            EXPECT(determinants[0].mantissa.re != 0 && scalar_equals(determinants[1].mantissa, 0));
    }
}

static view copy_of_part(view part)
{
    view copy = output_of(part.type, part.rows, part.cols, part.count, ANY_LAYOUT);
    EXPECT(part.flags & CROUT_VIEW_READ_ONLY);
    expect_ok(crout_copy(ctx, part, copy));
    return copy;
}

/* Goes through a copy of the parts in other memory, as a file would. */
static crout_status make_again(const crout_factors *factors, crout_factors **again, crout_report *reports)
{
    crout_factors_parts parts;
    if (!expect_ok(crout_factors_get_parts(factors, &parts)))
        return CROUT_BAD_ARGUMENT;
    parts.packed = copy_of_part(parts.packed);
    parts.scalars = copy_of_part(parts.scalars);
    return crout_factors_from_parts(ctx, &parts, again, reports);
}

static crout_status factor_by(crout_factorization by, view a, crout_factors **factors, crout_report *reports)
{
    return by == CROUT_BY_LU   ? crout_factor(ctx, a, factors, reports)
           : by == CROUT_BY_QR ? crout_factor_qr(ctx, a, factors, reports)
                               : crout_factor_spd(ctx, CROUT_UPPER, a, factors, reports);
}

TEST(parts_make_the_same_factors_and_verdicts, EVERYWHERE)
{
    const int shapes[][3] = {{0, 0, 3}, {9, 9, 3}, {40, 40, 3}, {30, 7, 3}};
    FOR_EACH (s, shapes)
        for (int form = 0; form < 6; form++) {
            crout_factorization by = CROUT_BY_LU + form / 2;
            int m = shapes[s][0], n = shapes[s][1], count = shapes[s][2], type = draw_type();
            if ((m != n && by != CROUT_BY_QR) || !begin_case(m, "factorization %d, check %d", by, form % 2))
                continue;
            wide a = m == n ? trial_data(TRY_CHOLESKY, type, n, 0, count).a : uniform_matrix(type, m, n, count);
            for (int i = 0; i < m; i++)
                *at(a, i, n - 1, 1) = by == CROUT_BY_CHOLESKY ? -(i == n - 1) : 0;
            view b = input_of(uniform_matrix(type, m, 2, count), ANY_LAYOUT);
            view x = output_of(type, n, 2, count, BY_COLS), y = output_of(type, n, 2, count, BY_COLS);
            crout_factors **first = factors_to_free(), **again = factors_to_free();
            crout_report *before = blank_reports(count), *after = blank_reports(count);
            crout_set(ctx, CROUT_SETTING_CHECK, form % 2);
            crout_status status = factor_by(by, input_of(a, ANY_LAYOUT), first, before);
            if (!EXPECT((status == CROUT_OK) == (n == 0) && *first) ||
                !expect_status(status, make_again(*first, again, after)))
                continue;
            expect_verdict(after[1], before[1].verdict, before[1].pivot);
            expect_status(status, crout_factors_solve(ctx, 0, *first, b, x, before));
            expect_status(status, crout_factors_solve(ctx, 0, *again, b, y, after));
            EXPECT(wide_is_all_nan(wide_member(fetched(y), 1)));
            if (n > 0)
                expect_within(relative_error(wide_member(fetched(y), 2), wide_member(fetched(x), 2)),
                              100 * unit_roundoff(type), "the change in X");
        }
}

TEST(outlive_their_context, ON_EACH_PLACE)
{
    if (!begin_case(20, "factor"))
        return;
    wide a = shuffled_matrix(CROUT_F64, 20, 1);
    crout_context *maker = NULL;
    crout_factors **factors = factors_to_free();
    bool made = expect_ok(crout_context_create(config->device, &maker)) &&
                expect_ok(crout_factor(maker, input_of(a, BY_ROWS), factors, NULL)) && expect_ok(crout_wait(maker));
    crout_context_free(maker);
    if (made)
        expect_all_uses(*factors, a);
}

TEST(bad_arguments, ON_EACH_PLACE)
{
    if (!begin_case(4, "factor"))
        return;
    trial t = placed_trial(TRY_SOLVE, CROUT_F64, 4, 2, 2, BY_ROWS);
    crout_factors **factors = factors_to_free(), *refused = (crout_factors *)&t;
    expect_refusal(crout_factor(ctx, t.in_b, &refused, NULL), "square");
    EXPECT(!refused);
    expect_refusal(crout_factor(ctx, t.in_a, NULL, NULL), "NULL");
    expect_refusal(crout_factors_solve(ctx, 0, NULL, t.in_b, t.result, NULL), "NULL");
    expect_refusal(crout_factors_inv(ctx, NULL, t.result, NULL), "NULL");
    if (!expect_ok(crout_factor(ctx, t.in_a, factors, NULL)))
        return;
    view other_type = output_of(CROUT_F32, 4, 2, 2, BY_ROWS), other_count = output_of(CROUT_F64, 4, 2, 3, BY_ROWS);
    expect_refusal(crout_factors_solve(ctx, 0, *factors, other_type, other_type, NULL), "type");
    expect_refusal(crout_factors_solve(ctx, 0, *factors, other_count, other_count, NULL), "count");
    expect_refusal(crout_factors_solve(ctx, 0, *factors, crout_transposed(t.in_b), t.result, NULL), "rows");
    expect_refusal(crout_factors_solve(ctx, CROUT_LOWER, *factors, t.in_b, t.result, NULL), "flags");
    expect_refusal(crout_factors_inv(ctx, *factors, t.result, NULL), "4 x 4");
    expect_refusal(crout_factors_det(ctx, *factors, NULL, NULL), "NULL");
    crout_factors_parts parts;
    expect_refusal(crout_factors_get_parts(NULL, &parts), "NULL");
    expect_ok(crout_factors_get_parts(*factors, &parts));
    parts.factorization = 9;
    expect_refusal(crout_factors_from_parts(ctx, &parts, &refused, NULL), "factorization is 9");
    expect_refusal(crout_factors_from_parts(ctx, NULL, &refused, NULL), "NULL");
    crout_factors_free(NULL);
}

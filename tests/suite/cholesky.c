/* What is particular to positive definite matrices. Their trials give them the tests that all operations share. */
#include "support/harness.h"
#include "support/trust.h"

#define FOR_EACH_DEFINITE_TRIAL(kind) for (trial_kind kind = TRY_CHOLESKY; (kind) <= TRY_DET_SPD; (kind)++)

/* One for each kind of kernel: a lane, a subwarp, one tile and several. */
static const int sizes[] = {3, 20, 50, 135};

TEST(known_factor, EVERYWHERE)
{
    FOR_EACH_TYPE (type)
        for (int count = 1; count <= 2; count++) {
            if (!begin_case(3, "cholesky"))
                continue;
            wide l = wide_from_rows(type, 3, 3, (double[]){3, 0, 0, 7, 5, 0, -11, 13, 6});
            trial t = {.kind = TRY_CHOLESKY, .flags = CROUT_LOWER, .a = wide_zeros(type, 3, 3, count)};
            for (int m = 0; m < count; m++)
                set_member(t.a, m, wide_product(l, wide_adjoint(l)));
            place_trial(&t, ANY_LAYOUT);
            /* Lanes and the tile kernel round their multipliers. */
            bool is_exact = !config->shrunk_block && (count == 1 || config->device != CROUT_CPU);
            if (expect_trial(&t) && is_exact)
                expect_equal(fetched(t.result), l, "L");
        }
}

TEST(the_imaginary_parts_of_the_diagonal_count_for_nothing, EVERYWHERE)
{
    FOR_EACH_DEFINITE_TRIAL (kind)
        FOR_EACH (s, sizes)
            for (int check = 0; check < 2; check++) {
                if (!begin_case(sizes[s], "%s, check %d", trial_names[kind], check))
                    continue;
                trial t =
                    placed_trial(kind, s % 2 ? CROUT_C64 : CROUT_C128, sizes[s], 2, draw_between(1, 2), ANY_LAYOUT);
                wide given = stored_a(&t);
                FOR_EACH_ENTRY (given, i, j, m)
                    if (i == j)
                        *at(given, i, j, m) = complex_of(creal(*at(given, i, j, m)), i % 2 ? NAN : 1e30);
                refill(t.in_a, given);
                crout_set(ctx, CROUT_SETTING_CHECK, check);
                expect_trial(&t);
            }
}

/* The diagonal stays positive, so only the elimination can find the fault. */
TEST(the_first_pivot_that_is_not_positive_is_named, EVERYWHERE)
{
    FOR_EACH_DEFINITE_TRIAL (kind)
        FOR_EACH (s, sizes)
            for (int form = 0; form < 3; form++) {
                int n = sizes[s];
                if (!begin_case(n, "%s, form %d", trial_names[kind], form))
                    continue;
                trial t = trial_data(kind, draw_type(), n, 2, 3);
                int64_t pivot = form == 0 ? n - 1 : draw_between(1, n - 1), earlier = draw_between(0, pivot - 1);
                *at(t.a, pivot, earlier, 1) = *at(t.a, earlier, pivot, 1) = 8 * n;
                place_trial(&t, ANY_LAYOUT);
                crout_set(ctx, CROUT_SETTING_CHECK, form == 1);
                crout_set(ctx, CROUT_SETTING_MIXED, form == 2);
                crout_report *reports = blank_reports(3);
                if (expect_status(CROUT_NOT_POSITIVE_DEFINITE, run_trial(ctx, &t, reports)))
                    EXPECT(strstr(crout_last_error(), "not positive definite in member 1 of the batch: pivot"));
                for (int m = 0; m < 3; m++) {
                    expect_verdict(reports[m], m == 1 ? CROUT_NOT_POSITIVE_DEFINITE : CROUT_OK, m == 1 ? pivot : -1);
                    EXPECT(wide_is_all_nan(wide_member(fetched(t.result), m)) == (m == 1));
                }
            }
}

/* Multiplies row and column i by one power of two, up to 2^spread either way. */
static wide graded_symmetrically(wide a, int spread, wide *scales)
{
    *scales = with_graded_rows(wide_filled(a.type, a.rows, 1, a.count, 1), spread);
    a = wide_copy(a);
    FOR_EACH_ENTRY (a, i, j, m)
        *at(a, i, j, m) *= *at(*scales, i, 0, m) * *at(*scales, j, 0, m);
    return a;
}

TEST(factors_are_right_over_the_whole_range, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type) {
            wide scales;
            if (begin_case(sizes[s], "graded")) {
                trial t = trial_data(TRY_CHOLESKY, type, sizes[s], 0, 2);
                t.a = graded_symmetrically(t.a, is_single(type) ? 50 : 480, &scales);
                expect_trial_of(t, ANY_LAYOUT);
            }
            if (begin_case(sizes[s], "subnormal")) {
                trial t = {.kind = TRY_CHOLESKY, .flags = CROUT_LOWER};
                t.a = wide_scaled(wide_identity(type, sizes[s]), smallest_normal_of(type) * 0x1p-20);
                place_trial(&t, ANY_LAYOUT);
                wide root = wide_scaled(wide_identity(type, sizes[s]), sqrt(smallest_normal_of(type)) * 0x1p-10);
                if (expect_ok(run_trial(ctx, &t, NULL)))
                    expect_equal(fetched(t.result), root, "L");
            }
        }
}

TEST(checking_scales_symmetrically, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type)
            for (trial_kind kind = TRY_SOLVE_SPD; kind <= TRY_DET_SPD; kind++) {
                if ((s + type + kind) % 2 || !begin_checked_case(sizes[s], trial_names[kind]))
                    continue;
                wide scales;
                trial core = trial_data(kind, type, sizes[s], 2, 1), t = core;
                t.a = graded_symmetrically(core.a, 40, &scales);
                if (t.b.entries) {
                    t.b = wide_copy(core.b);
                    FOR_EACH_ENTRY (t.b, i, j, m)
                        *at(t.b, i, j, m) *= *at(scales, i, 0, m);
                }
                place_trial(&t, ANY_LAYOUT);
                crout_report *report = blank_reports(1);
                if (!expect_ok(run_trial(ctx, &t, report)))
                    continue;
                double exact = exact_rcond(core.a);
                EXPECT((report->flags & CROUT_REPORT_SCALED) && report->rcond > exact / 8 &&
                       report->rcond < 10 * exact);
                wide result = fetched(t.result), logs = kind == TRY_DET_SPD ? fetched(t.log_magnitude) : result;
                FOR_EACH_ENTRY (result, i, j, m)
                    if (kind != TRY_DET_SPD)
                        *at(result, i, j, m) *= *at(scales, i, 0, m) * (kind == TRY_INV_SPD ? *at(scales, j, 0, m) : 1);
                if (kind == TRY_SOLVE_SPD)
                    expect_within(backward_error(core.a, core.b, result), 4 * unit_roundoff(type),
                                  "the backward error");
                else if (kind == TRY_INV_SPD)
                    (void)(expect_hermitian(result) && expect_inverse(core.a, result));
                else
                    expect_determinants(t.a, result, logs);
            }
}

TEST(checking_doubts_what_is_nearly_singular, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        for (trial_kind kind = TRY_SOLVE_SPD; kind <= TRY_DET_SPD; kind++) {
            if (!begin_checked_case(sizes[s], trial_names[kind]))
                continue;
            trial t = trial_data(kind, CROUT_F64, sizes[s], 1, 1);
            t.a = wide_identity(CROUT_F64, sizes[s]);
            *at(t.a, 0, 1, 0) = *at(t.a, 1, 0, 0) = 1;
            *at(t.a, 1, 1, 0) = 1 + 0x1p-52;
            place_trial(&t, ANY_LAYOUT);
            crout_report *report = blank_reports(1);
            expect_status(kind == TRY_DET_SPD ? CROUT_OK : CROUT_NEARLY_SINGULAR, run_trial(ctx, &t, report));
            expect_verdict(*report, CROUT_NEARLY_SINGULAR, -1);
        }
}

TEST(mixed_precision_refines_or_falls_back, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        for (int type = CROUT_F64; type <= CROUT_C128; type += 2) {
            if (!begin_case(sizes[s], "solve_spd"))
                continue;
            trial t = trial_data(TRY_SOLVE_SPD, type, sizes[s], 2, 2);
            set_member(t.a, 1, conditioned_definite_matrix(type, sizes[s], 1, 1e12));
            place_trial(&t, ANY_LAYOUT);
            crout_set(ctx, CROUT_SETTING_MIXED, 1);
            crout_report *reports = blank_reports(2);
            if (expect_ok(run_trial(ctx, &t, reports)) && expect_trial_result(&t))
                EXPECT((reports[0].flags & CROUT_REPORT_MIXED) && (reports[1].flags & CROUT_REPORT_FELL_BACK));
        }
}

TEST(a_given_factor_solves_and_inverts, EVERYWHERE)
{
    FOR_EACH (s, sizes)
        FOR_EACH_TYPE (type) {
            if (!begin_case(sizes[s], "cholesky_solve"))
                continue;
            trial t = trial_data(TRY_SOLVE_SPD, type, sizes[s], draw_size(20), 3);
            t.a.count = draw_bits() % 2 ? 1 : 3;
            place_trial(&t, ANY_LAYOUT);
            view made = output_like(t.a, ANY_LAYOUT);
            if (!expect_ok(crout_cholesky(ctx, t.flags, t.in_a, made, NULL)))
                continue;
            wide factor = wide_triangle_in_nan(fetched(made), t.flags);
            if (expect_ok(crout_cholesky_solve(ctx, t.flags, input_of(factor, ANY_LAYOUT), t.in_b, t.result, NULL)))
                expect_trial_result(&t);
            refill(made, factor);
            if (expect_ok(crout_cholesky_inv(ctx, t.flags, made, made, NULL)) && expect_hermitian(fetched(made)))
                expect_inverse(t.a, fetched(made));

            crout_report *reports = blank_reports(3);
            *at(factor, 2, 2, 0) = 0;
            refill(made, factor);
            expect_status(CROUT_SINGULAR, crout_cholesky_solve(ctx, t.flags, made, t.in_b, t.result, reports));
            expect_verdict(reports[0], CROUT_SINGULAR, 2);
        }
}

TEST(gram_of_any_shape, EVERYWHERE)
{
    const int shapes[][3] = {{5, 0, 2},   {140, 0, 1},    {1, 300, 1},  {7, 3, 20},
                             {135, 2, 1}, {130, 3000, 1}, {600, 200, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            if (begin_case(larger(shapes[s][0], shapes[s][1] / 10), "gram"))
                expect_trial_of(
                    (trial){.kind = TRY_GRAM, .a = uniform_matrix(type, shapes[s][0], shapes[s][1], shapes[s][2])},
                    ANY_LAYOUT);
}

/* Too large for a whole reference, so some rows of L L^H stand for all. The blocks have their real sizes. */
TEST(many_blocks, ON_CPU | ON_CUDA | NOT_WHEN_SMALL)
{
    enum { ROWS = 12 };
    FOR_EACH_TYPE (type) {
        if (!begin_case(1500, "cholesky"))
            continue;
        int64_t n = config->device == CROUT_CPU ? (type == CROUT_F32 ? 2601 : 1100)
                    : is_complex(type)          ? 2700
                                                : 4200 + type;
        wide a = definite_matrix(type, n, 1);
        view both = in_out_of(a, ANY_DENSE);
        if (!expect_ok(crout_cholesky(ctx, CROUT_LOWER, both, both, NULL)))
            continue;
        wide l = fetched(both), rows = wide_zeros(type, ROWS, n, 1), wanted = wide_copy(rows);
        FOR_EACH_ENTRY (rows, i, j, m) {
            *at(rows, i, j, m) = *at(l, n - 1 - i * i * (n / ROWS / ROWS), j, m);
            *at(wanted, i, j, m) = *at(a, n - 1 - i * i * (n / ROWS / ROWS), j, m);
        }
        expect_product(1, l, wide_adjoint(rows), 0, wanted, wide_adjoint(wanted));
    }
}

TEST(bad_arguments, ON_CPU)
{
    if (!begin_case(3, "refusals"))
        return;
    trial t = placed_trial(TRY_SOLVE_SPD, CROUT_F64, 3, 2, 1, BY_ROWS);
    view square = output_like(t.a, BY_ROWS);
    expect_refusal(crout_cholesky(ctx, 0, t.in_a, square, NULL), "CROUT_LOWER");
    expect_refusal(crout_inv_spd(ctx, CROUT_LOWER | CROUT_UNIT, t.in_a, square, NULL), "flags");
    expect_refusal(crout_cholesky(ctx, CROUT_LOWER, t.in_b, t.result, NULL), "square");
    expect_refusal(crout_cholesky_solve(ctx, CROUT_LOWER, t.in_a, crout_transposed(t.in_b), t.result, NULL), "rows");
    expect_refusal(crout_cholesky_inv(ctx, CROUT_UPPER, t.in_a, t.result, NULL), "3 x 3");
    expect_refusal(crout_det_spd(ctx, CROUT_LOWER, t.in_a, NULL, NULL), "NULL");
    expect_refusal(crout_gram(ctx, t.in_b, t.result), "3 x 3");
    expect_refusal(crout_gram(ctx, square, square), "overlaps");
}

/* crout_norm and crout_rcond. */
#include "support/harness.h"
#include "support/trust.h"

static double norm_by_definition(crout_norm_kind kind, wide a)
{
    if (kind == CROUT_NORM_ONE || kind == CROUT_NORM_INFINITY)
        return wide_norm(kind == CROUT_NORM_ONE ? a : wide_flipped(a, CROUT_TRANSPOSE), 0);
    double norm = 0;
    FOR_EACH_ENTRY (a, i, j, m)
        norm = (kind == CROUT_NORM_MAX ? fmax : hypot)(norm, modulus_of(*at(a, i, j, m)));
    return norm;
}

static wide norms_of(crout_norm_kind kind, wide a)
{
    view out = output_of(real_type(a.type), 1, 1, a.count, ANY_LAYOUT);
    expect_ok(crout_norm(ctx, kind, input_of(a, ANY_LAYOUT), out));
    return fetched(out);
}

#define FOR_EACH_NORM(kind) for (crout_norm_kind kind = CROUT_NORM_ONE; (kind) <= CROUT_NORM_MAX; (kind)++)

TEST(of_any_shape_and_range, ON_EACH_PLACE)
{
    const int shapes[][3] = {{1, 1, 1},     {3, 5, 7},   {33, 17, 2},   {1, 1100, 1}, {600, 3, 1},
                             {290, 530, 1}, {4, 4, 300}, {2, 20001, 2}, {9000, 3, 1}};
    FOR_EACH (s, shapes)
        FOR_EACH_TYPE (type)
            for (int range = -1; range <= 1; range++) {
                if (!begin_case(smaller(shapes[s][0], shapes[s][1]), "range %d", range))
                    continue;
                wide a = uniform_matrix(type, shapes[s][0], shapes[s][1], shapes[s][2]);
                a = wide_as_type(wide_scaled(a, pow(smallest_normal_of(type) * 0x1p20, range)), type);
                FOR_EACH_NORM (kind) {
                    wide got = norms_of(kind, a);
                    for (int64_t m = 0; m < a.count; m++)
                        expect_within(fabs(creal(got.entries[m]) / norm_by_definition(kind, wide_member(a, m)) - 1),
                                      is_single(type) ? 0x1p-23 : 1e-12, "the norm's error");
                }
            }
}

/* The sum of squares keeps tiny, moderate and huge entries apart, and each part counts where it meets the next. */
TEST(of_entries_on_both_sides_of_a_change_of_scale, ON_EACH_PLACE)
{
    const int exponents[] = {-1060, -482, 478, 1010};
    FOR_EACH (e, exponents)
        for (int type = CROUT_F64; type <= CROUT_C128; type += CROUT_C128 - CROUT_F64) {
            if (!begin_case(30, "near 2^%d", exponents[e]))
                continue;
            wide a = uniform_matrix(type, 30, 20, 2);
            FOR_EACH_ENTRY (a, i, j, m)
                *at(a, i, j, m) = rounded_to(type, *at(a, i, j, m) * ldexp(1, exponents[e] + (int)(j % 5)));
            wide got = norms_of(CROUT_NORM_FROBENIUS, a);
            for (int64_t m = 0; m < a.count; m++) {
                wide lifted = wide_scaled(wide_scaled(wide_member(a, m), ldexp(1, -exponents[e] / 2)),
                                          ldexp(1, -exponents[e] / 2));
                double wanted = ldexp(norm_by_definition(CROUT_NORM_FROBENIUS, lifted), exponents[e]);
                expect_within(fabs(creal(got.entries[m]) - wanted), wanted * 1e-14 + 0x1p-1074, "the norm's error");
            }
        }
}

TEST(of_nan_inf_zero_and_nothing, ON_EACH_PLACE)
{
    FOR_EACH_NORM (kind)
        FOR_EACH_TYPE (type) {
            if (!begin_case(40, "kind %d", kind))
                continue;
            wide a = uniform_matrix(type, 40, 37, 3);
            *at(a, draw_between(0, 39), draw_between(0, 36), 0) = NAN;
            *at(a, draw_between(0, 39), draw_between(0, 36), 1) = -INFINITY;
            set_member(a, 2, wide_zeros(type, 40, 37, 1));
            wide got = norms_of(kind, a);
            EXPECT(isnan(creal(got.entries[0])) && got.entries[1] == INFINITY && got.entries[2] == 0);
            EXPECT(*norms_of(kind, wide_zeros(type, 0, 4, 1)).entries == 0);
        }
}

TEST(bad_arguments, ON_CPU)
{
    if (!begin_case(3, "refusals"))
        return;
    view a = input_of(uniform_matrix(CROUT_C64, 3, 2, 1), BY_ROWS), out = output_of(CROUT_F32, 1, 1, 1, BY_ROWS);
    expect_refusal(crout_norm(ctx, (crout_norm_kind)0, a, out), "kind");
    expect_refusal(crout_norm(ctx, CROUT_NORM_ONE, a, output_of(CROUT_C64, 1, 1, 1, BY_ROWS)), "f32");
    expect_refusal(crout_rcond(ctx, a, out, NULL), "square");
}

/* The estimate of the inverse's norm is never too large, so that of rcond is never too small, rounding aside. */
TEST(rcond_is_within_a_factor_of_10, EVERYWHERE)
{
    const int shapes[][2] = {{1, 2}, {2, 5}, {10, 3}, {50, 1}, {90, 1}};
    for (family_kind family = 0; family < FAMILY_KINDS; family++)
        FOR_EACH (s, shapes)
            FOR_EACH_TYPE (type) {
                int n = shapes[s][0], count = shapes[s][1];
                if (!begin_case(n, "%s", family_names[family]))
                    continue;
                wide a = family_matrix(family, type, n, n, count);
                view out = output_of(real_type(type), 1, 1, count, ANY_LAYOUT);
                crout_report *reports = blank_reports(count);
                if (!expect_ok(crout_rcond(ctx, input_of(a, ANY_LAYOUT), out, reports)))
                    continue;
                for (int m = 0; m < count; m++) {
                    double got = creal(fetched(out).entries[m]);
                    if (family_zero_pivot(family, n, n) >= 0) {
                        EXPECT(got == 0 && reports[m].verdict == CROUT_SINGULAR);
                        continue;
                    }
                    double exact = exact_rcond(wide_member(a, m));
                    expect_within(got / exact, 10, "estimated rcond over exact");
                    expect_within(exact / got, family == FAMILY_NEARLY_SINGULAR ? 2 : 1.01, "exact over estimated");
                }
            }
}

TEST(rcond_is_of_the_matrix_as_given, ON_EACH_PLACE)
{
    if (!begin_case(2, "rcond"))
        return;
    const double entries[][4] = {{1, 0, 0, 0x1p-80}, {0x1p-1070, 0, 0, 0x1p-1072}, {1, NAN, 0, 1}};
    wide a = wide_zeros(CROUT_F64, 2, 2, 3);
    FOR_EACH (m, entries)
        set_member(a, m, wide_from_rows(CROUT_F64, 2, 2, entries[m]));
    view out = output_of(CROUT_F64, 1, 1, 3, BY_ROWS);
    crout_report *reports = blank_reports(3);
    expect_status(CROUT_NOT_FINITE, crout_rcond(ctx, input_of(a, BY_ROWS), out, reports));
    wide got = fetched(out);
    EXPECT(got.entries[0] == 0x1p-80 && reports[0].verdict == CROUT_NEARLY_SINGULAR);
    EXPECT(got.entries[1] == 0.25 && reports[1].verdict == CROUT_OK && reports[1].rcond == 0.25);
    EXPECT(isnan(creal(got.entries[2])) && reports[2].verdict == CROUT_NOT_FINITE);

    expect_ok(crout_rcond(ctx, input_of(wide_zeros(CROUT_F64, 0, 0, 3), BY_ROWS), out, NULL));
    expect_equal(fetched(out), wide_filled(CROUT_F64, 1, 1, 3, 1), "rcond of 0 x 0");
}
